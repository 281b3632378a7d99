// An intervention, and how the patient was before and after it, in words.

import type { components } from "../api/generated/schema";
import { clock } from "../time";

export type Effect = components["schemas"]["Effect"];
export type Finding = Effect["before"];

const WELL_SEEN = 0.8;

/** Says what Painwatch made of the five minutes before, or why it says nothing. */
export function estimateOf({ hidden, vas, share_seen }: Finding): string {
  if (hidden) return "Estimate hidden";
  if (vas === null) return share_seen > 0 ? "Too little seen" : "Not seen";
  const seen = share_seen < WELL_SEEN ? `, ${Math.round(100 * share_seen)}% seen` : "";
  return `Estimate ${vas.toFixed(1)}${seen}`;
}

export function scoreOf({ score }: Finding): string {
  return score ? `${score.scale} ${score.score}` : "No score";
}

export function reassessmentOf({ reassessment, reassess_at, after }: Effect): string {
  if (!reassess_at) return "Not asked for";
  if (reassessment === "waiting") return `Due at ${clock(reassess_at)}`;
  if (reassessment === "overdue") return `Overdue since ${clock(reassess_at)}`;
  if (reassessment === "done") return after?.score ? `Done at ${clock(after.time)}` : "Done late";
  return "Not done";
}

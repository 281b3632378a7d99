// What a tuning's points change and cost, in words.

import type { Adjustment, Level, Point, Tuning, TuningResult } from "../api/types";
import { LIMIT_LABELS, type NumberName, WORDS } from "../bed/limitWords";
import { LEVELS } from "../words";
import { percent } from "./figures";

function limitOf(name: string, value: unknown): string {
  const label = LIMIT_LABELS[name] ?? name;
  if (name === "lowest_level") return `${label} ${LEVELS[value as Level].toLowerCase()}`;
  if (value === null) return `${label}: off`;
  return `${label} ${value} ${WORDS[name as NumberName]?.unit ?? ""}`.trim();
}

export function changeOf(limits: Point["limits"]): string {
  const changes = Object.entries(limits).map(([name, value]) => limitOf(name, value));
  return changes.join(", ") || "As it was";
}

/** Returns the reasons to think twice before a point is applied. */
export function warningsOf(point: Point, result: TuningResult): string[] {
  const before = result.points[0]?.pain_caught ?? null;
  const warnings = [];
  if (point.pain_caught === null || before === null) {
    warnings.push(
      "Nurses confirmed no pain in these days, so it is not known what this would miss.",
    );
  } else if (point.pain_caught < before) {
    const missed = Math.round((before - point.pain_caught) * result.confirmed_pain);
    warnings.push(
      `This catches less pain: ${percent(point.pain_caught)} in place of ${percent(before)}. That is ${missed} fewer of the ${result.confirmed_pain} times that nurses confirmed pain.`,
    );
  }
  if (!result.check.agrees) {
    warnings.push(
      "The replay did not give the alarms that were really raised, so its figures may be wrong.",
    );
  }
  return warnings;
}

/** Returns the limits that were applied after a tuning's days, and that this point leaves in force. */
export function untriedWith(
  point: Point,
  tuning: Tuning,
  adjustments: Adjustment[],
): Point["limits"] {
  const later = adjustments.filter(
    (each) => !each.undone_at && Date.parse(each.time) >= Date.parse(tuning.until),
  );
  const limits = later.toReversed().flatMap((each) => Object.entries(each.limits));
  return Object.fromEntries(limits.filter(([name]) => !(name in point.limits)));
}

export function checkOf({ raised, replayed, matched, agrees }: TuningResult["check"]): string {
  const counts = `With nothing changed, it gave ${replayed} alarms where ${raised} were really raised, and ${matched} are the same.`;
  return agrees
    ? `The replay passes its own check. ${counts}`
    : `The replay fails its own check, so do not rely on it. ${counts}`;
}

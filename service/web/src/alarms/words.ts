// A nurse's entry in words.

import type { Assessment } from "../api/types";
import { joined, VERDICTS } from "../words";

const TAKEN_BACK = { note: "the note", verdict: "the verdict", nurse_score: "the score" };

export function findingsOf(entry: Assessment): string {
  const cleared = entry.clears.map((name) => TAKEN_BACK[name]).join(", ");
  return joined(
    entry.scale && `${entry.scale} ${entry.score}`,
    entry.verdict && VERDICTS[entry.verdict],
    entry.note,
    cleared && `Took back ${cleared}`,
  );
}

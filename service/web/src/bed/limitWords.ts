// What each limit means.

import type RANGES from "../api/generated/limits.json";

export type NumberName = keyof typeof RANGES;

export const LOWEST = "Alarm from";
const SECONDS = "seconds";
export const WORDS: Record<NumberName, { label: string; unit?: string; more?: string }> = {
  sensitivity: { label: "Sensitivity", more: "Higher catches more pain, and is wrong more often." },
  low_seconds: { label: "Low pain must last", unit: SECONDS },
  moderate_seconds: { label: "Moderate pain must last", unit: SECONDS },
  severe_seconds: { label: "Severe pain must last", unit: SECONDS },
  quiet_seconds: { label: "Pain is over after a calm of", unit: SECONDS },
  vas_threshold: {
    label: "A high estimate is from",
    unit: "out of 10",
    more: "Empty turns it off.",
  },
  vas_seconds: { label: "A high estimate alarms after", unit: SECONDS },
  out_of_sight_seconds: { label: "A face out of sight alarms after", unit: SECONDS },
  escalate_seconds: { label: "An unanswered alarm escalates after", unit: SECONDS },
  remind_seconds: { label: "Acknowledged pain calls again after", unit: SECONDS },
};

export const LIMIT_LABELS: Record<string, string> = {
  lowest_level: LOWEST,
  ...Object.fromEntries(Object.entries(WORDS).map(([name, { label }]) => [name, label])),
};

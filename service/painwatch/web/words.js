// What the API's names mean, in plain words.

export const WORDS = {
  none: "No pain seen", low: "Low pain", moderate: "Moderate pain", severe: "Severe pain",
  no_face: "No face in view", covered: "Face covered", unclear: "Unclear who the patient is",
  dark: "Too dark to see", frozen: "Picture frozen", no_camera: "No camera", paused: "Paused",
  discharged: "No patient admitted", not_scored: "Frames not scored", unknown: "Not known",
  camera_lost: "Camera lost", frames_not_scored: "Frames not scored", overloaded: "Server overloaded",
  face_out_of_sight: "Face out of sight", high_vas: "Lasting high pain estimate",
  delivery_failing: "Alarms are not being delivered", true_alarm: "True alarm", false_alarm: "False alarm",
};

const UNITS = {
  AU1: "inner brows raised", AU2: "outer brows raised", AU4: "brows lowered", AU5: "eyes widened",
  AU6: "cheeks raised", AU7: "eyelids tightened", AU9: "nose wrinkled", AU10: "upper lip raised",
  AU12: "lip corners pulled up", AU14: "lip corners tightened", AU15: "lip corners pulled down",
  AU17: "chin raised", AU18: "lips puckered", AU20: "lips stretched", AU24: "lips pressed",
  AU25: "lips parted", AU26: "jaw dropped", AU28: "lips sucked in", AU43: "eyes closed",
  smirk: "mouth pulled to one side",
};

export const REASONS = { care: "Care", washing: "Washing", away: "Patient away", other: "Other" };
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const clock = (time) => (time ? new Date(time).toLocaleTimeString([], { timeStyle: "short" }) : "");
export const moment = (time) => (time ? new Date(time).toLocaleString() : "");
export const title = (alarm) => WORDS[alarm.cause === "pain" ? alarm.level : alarm.cause] ?? alarm.cause;
export const isMedium = (alarm) => ["moderate", "severe"].includes(alarm.level) || alarm.escalation > 0;

export const signs = (alarm) =>
  Object.entries(alarm.signs ?? {}).sort((a, b) => b[1] - a[1]).map(([unit]) => UNITS[unit]);

// An entry of the audit log in words: what was done, and to what.

import type { AuditEntry, PauseReason, Role } from "../api/types";
import { LIMIT_LABELS } from "../bed/limitWords";
import { bedName, joined, PAUSE_REASONS, ROLES } from "../words";

export const ACTIONS: Record<string, string> = {
  acknowledge: "Acknowledged an alarm",
  silence: "Silenced an alarm",
  assess: "Entered a finding",
  intervene: "Entered an intervention",
  take_back: "Took back an entry",
  admit: "Admitted a patient",
  discharge: "Discharged a patient",
  cancel_discharge: "Cancelled a discharge",
  name_patient: "Changed a patient's reference",
  move_stay: "Moved a patient",
  pause: "Paused a bed",
  resume: "Resumed a bed",
  adjust_limits: "Adjusted a stay's limits",
  declare_resting_face: "Set the face at rest",
  deny_resting_face: "Said that a face is not at rest",
  withdraw_resting_face: "Had the face at rest learned again",
  confirm_patient: "Confirmed the patient",
  change_patient: "Said that the patient has changed",
  choose_patient_anew: "Had the patient looked for again",
  view_picture: "Looked at an alarm's face",
  view_snapshot: "Took a snapshot",
  export: "Exported data",
  erase_stay: "Erased a stay",
  configure_bed: "Set up a bed",
  delete_bed: "Deleted a bed",
  configure_ward: "Changed a ward's settings",
  tune_ward: "Started a tuning",
  adjust_ward: "Applied a tuning",
  undo_adjustment: "Undid a tuning's change",
  create_token: "Added a login",
  revoke_token: "Revoked a login",
  create_destination: "Added a destination",
  change_destination: "Changed a destination",
  delete_destination: "Deleted a destination",
};

const FORMATS: Record<string, string> = {
  csv: "spreadsheet",
  fhir: "FHIR",
  backup: "a backup",
  handover: "a handover sheet",
};

function detailOf(name: string, value: unknown): string | null {
  if (name in LIMIT_LABELS) return `${LIMIT_LABELS[name]}: ${value ?? "off"}`;
  if (name === "region") return value ? "a new region" : "no region";
  if (name === "time_zone") return `time zone ${value ?? "not set"}`;
  if (value === null) return null;
  const text = String(value);
  const words: Record<string, string | undefined> = {
    alarm: `alarm ${text}`,
    stay: `stay ${text}`,
    name: text,
    role: ROLES[text as Role]?.toLowerCase(),
    id: `destination ${text}`,
    url: text,
    bed: `for ${bedName(text)}`,
    ward: `ward ${text}`,
    wards: `for ${text}`,
    from: `from ${bedName(text)}`,
    to: `to ${bedName(text)}`,
    reason: PAUSE_REASONS[text as PauseReason]?.toLowerCase(),
    minutes: `${text} min`,
    format: FORMATS[text],
    mode: value === "shadow" ? "shadow mode" : "live",
    shifts: `shifts at ${text.replaceAll(",", ", ")}`,
    scale: `scale ${text}`,
    blind: value ? "blind scoring on" : "blind scoring off",
    require_admission: value ? "admission required" : "admission not required",
    store_pictures: value ? "pictures stored" : "no pictures stored",
    tuning: `tuning ${text}`,
    adjustment: `change ${text}`,
    fit: value ? "the ward's own fit" : undefined,
    reset: "back to the bed's own",
  };
  return words[name] ?? null;
}

export const subjectOf = ({ bed, ward, detail }: AuditEntry) =>
  joined(
    bed ? bedName(bed) : ward && !detail.ward && `Ward ${ward}`,
    ...Object.entries(detail).map(([name, value]) => detailOf(name, value)),
  );

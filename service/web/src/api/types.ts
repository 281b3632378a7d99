// The API's records, by the names that the station uses.

import type { components } from "./generated/schema";

type Schemas = components["schemas"];

export type Alarm = Schemas["Alarm"];
export type Assessment = Schemas["Assessment"];
export type AuditEntry = Schemas["Entry"];
export type Bed = Schemas["BedState"];
export type Credential = Schemas["Credential-Output"];
export type Destination = Schemas["Shown"];
export type Episode = Schemas["Episode"];
export type Gap = Schemas["Gap"];
export type Level = Schemas["Level"];
export type Login = Schemas["Login"];
export type PauseReason = Schemas["Pause"]["reason"];
export type Period = Schemas["Period"];
export type Region = Required<Schemas["Region"]>;
export type Role = Credential["role"];
export type Scale = Schemas["Scale"];
export type Snapshot = Schemas["Snapshot"];
export type Station = Schemas["Station"];
export type Stay = Schemas["Stay"];
export type StayLimits = Schemas["StayLimits"];

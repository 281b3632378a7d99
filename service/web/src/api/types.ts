// The API's records, by the names that the station uses.

import type { components } from "./generated/schema";

type Schemas = components["schemas"];

export type Adjustment = Schemas["Adjustment"];
/** The client hands over pairs as plain lists. */
export type Agreement = Omit<Schemas["Agreement"], "roc"> & { roc: number[][] };
export type Alarm = Schemas["Alarm"];
export type Assessment = Schemas["Assessment"];
export type AuditEntry = Schemas["Entry"];
export type Bed = Schemas["BedState"];
export type Credential = Schemas["Credential-Output"];
export type Destination = Schemas["Shown"];
export type Effect = Schemas["Effect"];
export type Episode = Schemas["Episode"];
export type Finding = Schemas["Finding"];
export type FitOffer = Schemas["FitOffer"];
export type Gap = Schemas["Gap"];
export type Handover = Schemas["Handover"];
export type Interval = Schemas["Interval"];
export type Level = Schemas["Level"];
export type Login = Schemas["Login"];
export type OfPatient = Schemas["OfPatient"];
export type PauseReason = Schemas["Pause"]["reason"];
export type Period = Schemas["Period"];
export type Point = Schemas["Point"];
export type Region = Required<Schemas["Region"]>;
export type Report = Omit<Schemas["Report"], "agreement"> & { agreement: Agreement[] | null };
export type Role = Credential["role"];
export type Scale = Schemas["Scale"];
export type Snapshot = Schemas["Snapshot"];
export type Station = Schemas["Station"];
export type Stay = Schemas["Stay"];
export type StayLimits = Schemas["StayLimits"];
export type Trial = Schemas["Trial"];
export type Tuning = Schemas["Tuning"];
export type TuningResult = Schemas["painwatch__pilot__tuning__Result"];
export type Ward = Schemas["WardState"];
export type WardSettings = Schemas["WardSettings"];

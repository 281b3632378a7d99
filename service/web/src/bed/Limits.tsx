// When a bed alarms, in plain words: for this stay, and for an admin also for every stay.

import { answer, api } from "../api/client";
import RANGES from "../api/generated/limits.json";
import type { Bed, Stay, StayLimits } from "../api/types";
import { tell } from "../live/connection";
import { stayIn } from "../live/look";
import { isAdmin, isNurse } from "../session/session";
import { Button } from "../ui/Button";
import { numberIn } from "../ui/checks";
import { type Draft, useDraft, type Values } from "../ui/draft";
import { Form, Input, Select } from "../ui/Form";
import { Facts, Panel } from "../ui/parts";
import { say } from "../ui/toast";
import { joined, LEVELS, patientName } from "../words";
import { LIMIT_LABELS, LOWEST, type NumberName, WORDS } from "./limitWords";
import { forStay } from "./requests";

type Name = NumberName | "lowest_level";

const NUMBERS = Object.keys(WORDS) as NumberName[];
const NAMES: Name[] = ["lowest_level", ...NUMBERS];

function valuesOf(limits: Partial<Record<Name, unknown>>): Values<Name> {
  return Object.fromEntries(
    NAMES.map((name) => [name, String(limits[name] ?? "")]),
  ) as Values<Name>;
}

function changesOf({ changed, values }: Draft<Name>): StayLimits {
  const read = (name: Name) => {
    if (name === "lowest_level") return values[name];
    if (name === "vas_threshold" && values[name].trim() === "") return null;
    return numberIn(name, values[name], RANGES[name].least, RANGES[name].most);
  };
  return Object.fromEntries(changed.map((name) => [name, read(name)]));
}

interface FormProps {
  draftKey: string;
  limits: Partial<Record<Name, unknown>>;
  action: string;
  save: (changes: StayLimits) => Promise<Bed>;
}

function LimitsForm({ draftKey, limits, action, save }: FormProps) {
  const draft = useDraft(draftKey, valuesOf(limits));
  async function submit(): Promise<void> {
    tell({ type: "bed saved", bed: await save(changesOf(draft)), at: Date.now() });
    say({ text: "The limits are saved." });
  }
  return (
    <Form draft={draft} action={action} needsChange onSubmit={submit}>
      <div class="fields">
        <Select
          name="lowest_level"
          label={LOWEST}
          hint="Less pain than this raises no alarm."
          choices={Object.entries(LEVELS).filter(([level]) => level !== "none")}
        />
        {NUMBERS.map((name) => {
          const { least, most, usual } = RANGES[name];
          const { label, unit, more = "" } = WORDS[name];
          const hint = `From ${least} to ${most}, usually ${usual}. ${more}`;
          return (
            <Input key={name} name={name} type="number" label={label} unit={unit} hint={hint} />
          );
        })}
      </div>
    </Form>
  );
}

function ForStay({ bed, stay }: { bed: Bed; stay: Stay }) {
  const labelOf = (name: string) => LIMIT_LABELS[name];
  const adjusted = Object.keys(bed.stay_limits);
  const reset = adjusted.length > 0 && (
    <Button onPress={() => api.DELETE("/v1/beds/{bed}/limits", forStay(stay))}>
      Back to the bed's own limits
    </Button>
  );
  return (
    <Panel title={`Limits for ${patientName(stay)}`} tools={reset}>
      <p class="soft">They move with the patient, and end with the stay.</p>
      <Facts
        facts={{
          "Adjusted for this stay": joined(...adjusted.map(labelOf)),
          "Less sensitive than usual": joined(...bed.less_sensitive.map(labelOf)),
        }}
      />
      <LimitsForm
        draftKey={`limits of stay ${stay.id}`}
        limits={{ ...bed, ...bed.stay_limits }}
        action="Save for this stay"
        save={(body) => answer(api.PUT("/v1/beds/{bed}/limits", { ...forStay(stay), body }))}
      />
    </Panel>
  );
}

function InForce({ bed }: { bed: Bed }) {
  const limits = { ...bed, ...bed.stay_limits };
  const numbers = NUMBERS.map((name) => {
    const { label, unit = "" } = WORDS[name];
    return [label, limits[name] === null ? "Off" : `${limits[name]} ${unit}`];
  });
  return (
    <Panel title="Limits in force">
      <Facts facts={{ [LOWEST]: LEVELS[limits.lowest_level], ...Object.fromEntries(numbers) }} />
    </Panel>
  );
}

export function Limits({ bed }: { bed: Bed }) {
  const stay = stayIn(bed);
  const params = { path: { bed: bed.bed } };
  return (
    <>
      {stay && isNurse.value ? <ForStay bed={bed} stay={stay} /> : <InForce bed={bed} />}
      {isAdmin.value && (
        <Panel title="The bed's own limits">
          <p class="soft">They hold for every patient in this bed, unless a nurse adjusts them.</p>
          <LimitsForm
            draftKey={`limits of bed ${bed.bed}`}
            limits={bed}
            action="Save for every stay"
            save={(body) => answer(api.PUT("/v1/beds/{bed}", { params, body }))}
          />
        </Panel>
      )}
    </>
  );
}

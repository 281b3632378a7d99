// Enters what was done against pain, and when to reassess.

import { useRef } from "preact/hooks";
import { answer, api } from "../api/client";
import { Problem } from "../api/problems";
import type { Stay } from "../api/types";
import { clock, MINUTE } from "../time";
import { useDraft } from "../ui/draft";
import { type Choices, Form, Input } from "../ui/Form";
import { say } from "../ui/toast";
import { bedName, patientName } from "../words";
import { EarlierTime, timeIn } from "./EarlierTime";
import { entriesMade, forStay } from "./requests";

const USUAL: Choices = ["Analgesic given", "Turned", "Comfort measure"].map((what) => [what, what]);
const WAITS: Choices = [
  ["15", "15 min"],
  ["30", "30 min"],
  ["60", "60 min"],
  ["", "None"],
];

interface PicksProps {
  label: string;
  choices: Choices;
  chosen: string;
  onChoose: (value: string) => void;
}

function Picks({ label, choices, chosen, onChoose }: PicksProps) {
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      <div class="segments picks">
        {choices.map(([value, text]) => (
          <button
            key={value}
            type="button"
            aria-pressed={value === chosen}
            onClick={() => onChoose(value)}
          >
            {text}
          </button>
        ))}
      </div>
    </fieldset>
  );
}

export function InterventionForm({ stay, close }: { stay: Stay; close: () => void }) {
  const draft = useDraft(`intervention ${stay.id}`, { pick: "", what: "", minutes: "30" });
  const time = useRef<HTMLInputElement>(null);
  const { pick, minutes } = draft.values;

  async function save(): Promise<void> {
    const what = [pick, draft.values.what.trim()].filter(Boolean).join(": ");
    if (!what) throw new Problem("Choose what was done, or write it.", "what");
    const body = { what, time: timeIn(time), reassess_minutes: minutes ? Number(minutes) : null };
    const entry = await answer(
      api.POST("/v1/beds/{bed}/interventions", { ...forStay(stay), body }),
    );
    entriesMade.value++;
    const due = Date.parse(entry.time) + Number(minutes) * MINUTE;
    const next = minutes ? `Reassess by ${clock(due)}.` : "No reminder is set.";
    say({ text: `“${what}” is saved for ${patientName(stay)} in ${bedName(stay.bed)}. ${next}` });
  }

  return (
    <Form draft={draft} action="Save the intervention" onSubmit={save} onDone={close}>
      <Picks
        label="What was done"
        choices={USUAL}
        chosen={pick}
        onChoose={(value) => draft.set("pick", value === pick ? "" : value)}
      />
      <Input name="what" label="Details, or something else" maxLength={450} />
      <Picks
        label="Reassess after"
        choices={WAITS}
        chosen={minutes}
        onChoose={(value) => draft.set("minutes", value)}
      />
      <EarlierTime field={time} />
    </Form>
  );
}

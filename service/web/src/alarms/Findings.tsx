// What one nurse found at an alarm. It shows only her own findings, and sends only her changes.

import { api } from "../api/client";
import type { Alarm } from "../api/types";
import { login } from "../session/session";
import { wholeNumberIn } from "../ui/checks";
import { useDraft } from "../ui/draft";
import { Form, Input, Select } from "../ui/Form";
import { Panel } from "../ui/parts";
import { say } from "../ui/toast";
import { about } from "./AnswerButtons";

export function Findings({ alarm, onSaved }: { alarm: Alarm; onSaved: () => Promise<void> }) {
  const own = (name: "verdict" | "nurse_score" | "note") =>
    alarm.findings_by?.[name] === login.value?.credential.name ? String(alarm[name]) : "";
  const saved = { verdict: own("verdict"), nurse_score: own("nurse_score"), note: own("note") };
  const draft = useDraft(`alarm ${alarm.uid}`, saved);

  async function save({ verdict, nurse_score, note }: typeof saved): Promise<void> {
    const all = {
      verdict: (verdict || null) as Alarm["verdict"],
      nurse_score: nurse_score.trim() ? wholeNumberIn("nurse_score", nurse_score, 0, 10) : null,
      note: note.trim() || null,
    };
    const body = Object.fromEntries(draft.changed.map((name) => [name, all[name]]));
    await api.POST("/v1/alarms/{id}/acknowledge", { ...about(alarm), body });
    await onSaved();
    say({ text: "Saved." });
  }

  return (
    <Panel title="What you found">
      <Form
        draft={draft}
        action={alarm.acknowledged_at || alarm.shadow ? "Save" : "Acknowledge and save"}
        needsChange
        onSubmit={save}
      >
        {alarm.kind === "pain" && (
          <>
            <Select
              name="verdict"
              label="Was the patient in pain?"
              hint="After a false alarm, that face no longer counts as pain in this stay."
              choices={[
                ["", "Not sure"],
                ["true_alarm", "Yes, a true alarm"],
                ["false_alarm", "No, a false alarm"],
              ]}
            />
            {/* A score is timed now, and a shadow alarm is judged long after it came. */}
            {!alarm.shadow && (
              <Input name="nurse_score" label="Your score" type="number" unit="from 0 to 10" />
            )}
          </>
        )}
        <Input name="note" label="Note" type="lines" maxLength={2000} />
      </Form>
    </Panel>
  );
}

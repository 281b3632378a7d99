// What holds for every bed of a ward.

import { api } from "../api/client";
import type { Ward, WardSettings } from "../api/types";
import { NeedsWard, useWardChoice, WardPicker } from "../pilot/wardChoice";
import { browserZone } from "../time";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { Check, type Choices, Form, Input, Select } from "../ui/Form";
import { Shown } from "../ui/loaded";
import { Panel } from "../ui/parts";
import { say } from "../ui/toast";
import { WardMode } from "./Mode";
import { changesIn, fieldsOf } from "./wardFields";

const SCALES: Choices = [
  ["NRS", "NRS, 0 to 10"],
  ["CPOT", "CPOT, 0 to 8"],
  ["BPS", "BPS, 3 to 12"],
  ["PAINAD", "PAINAD, 0 to 10"],
];

interface Props {
  ward: Ward;
  save: (changes: WardSettings) => Promise<void>;
}

function zoneChoices(saved: string | null): Choices {
  const zones = new Set([
    ...Intl.supportedValuesOf("timeZone"),
    "UTC",
    browserZone(),
    saved ?? "UTC",
  ]);
  const named = [...zones].toSorted().map((zone) => [zone, zone.replaceAll("_", " ")] as const);
  return [["", "Not set: each browser's own"], ...named];
}

function Routine({ ward, save }: Props) {
  const draft = useDraft(`settings of ${ward.ward}`, fieldsOf(ward));
  const here = browserZone();
  return (
    <Form draft={draft} action="Save" needsChange onSubmit={() => save(changesIn(draft))}>
      <div class="fields">
        <div class="stack">
          <Select
            name="time_zone"
            label="Time zone"
            hint="Of the ward's shifts and reports."
            choices={zoneChoices(ward.time_zone)}
          />
          {draft.values.time_zone !== here && (
            <div class="row">
              <Button onPress={() => draft.set("time_zone", here)}>
                Use this browser's: {here}
              </Button>
            </div>
          )}
        </div>
        <Input
          name="shifts"
          label="Shifts start at"
          hint="On the 24-hour clock, such as 07:00, 19:00. A handover sheet covers one shift."
        />
        <Select
          name="scale"
          label="Usual scale"
          hint="Offered first for a bedside score."
          choices={SCALES}
        />
      </div>
      <Check
        name="blind"
        label="Blind scoring"
        hint="Hides the estimate until a nurse has entered a score, so that it cannot sway the score. Live alarms still sound."
      />
      <Check
        name="require_admission"
        label="Require an admission"
        hint="No picture of a bed is analysed until a nurse admits its patient. Until then that bed cannot alarm for pain."
      />
    </Form>
  );
}

function Pictures({ ward, save }: Props) {
  if (!ward.store_pictures) {
    return (
      <div class="setting">
        <div>
          <strong role="status">No pictures are stored.</strong>
          <p class="soft">Nurses review alarms by their signs and timeline.</p>
        </div>
        <Confirm
          key="store"
          text="Store pictures"
          title={`Store pictures in ${ward.ward}?`}
          action="Store pictures"
          onConfirm={() => save({ store_pictures: true })}
        >
          <p>
            From now on each pain alarm keeps a picture of the patient's head. Check that your
            patients' consent covers that.
          </p>
        </Confirm>
      </div>
    );
  }
  return (
    <div class="setting">
      <div>
        <strong role="status">Each pain alarm keeps one picture of the head.</strong>
        <p class="soft">Nurses use it to judge the alarm. Each look is logged.</p>
      </div>
      <Confirm
        key="delete"
        text="Store no pictures"
        title={`Store no pictures in ${ward.ward}?`}
        action="Delete the pictures"
        isDanger
        onConfirm={() => save({ store_pictures: false })}
      >
        <p class="problem">The pictures stored for this ward are deleted for good.</p>
        <p>No new ones are kept. Alarms go on as before, and are reviewed without a picture.</p>
      </Confirm>
    </div>
  );
}

function Settings({ ward, reload }: { ward: Ward; reload: () => Promise<void> }) {
  async function save(body: WardSettings): Promise<void> {
    await api.PUT("/v1/wards/{ward}", { params: { path: { ward: ward.ward } }, body });
    await reload();
    say({ text: `The settings of ${ward.ward} are saved.` });
  }
  return (
    <>
      <Panel title="Alarms">
        <WardMode ward={ward} save={save} />
      </Panel>
      <Panel title="Shifts and scoring">
        <Routine ward={ward} save={save} />
      </Panel>
      <Panel title="Pictures">
        <Pictures ward={ward} save={save} />
      </Panel>
    </>
  );
}

export function Wards() {
  const choice = useWardChoice("one ward");
  return (
    <Shown from={choice}>
      {(chosen) =>
        chosen.ward ? (
          <>
            <div class="toolbar">
              <WardPicker chosen={chosen} />
            </div>
            <Settings key={chosen.name} ward={chosen.ward} reload={choice.reload} />
          </>
        ) : (
          <NeedsWard>These settings hold for a ward.</NeedsWard>
        )
      }
    </Shown>
  );
}

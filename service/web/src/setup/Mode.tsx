// Switches a bed or a whole ward between live and shadow mode, after saying what that means.

import { answer, api } from "../api/client";
import type { Bed, Ward, WardSettings } from "../api/types";
import { tell } from "../live/connection";
import { Confirm } from "../ui/Dialog";
import { bedName, counted, naturally } from "../words";

const IN_SHADOW =
  "Nothing will sound or be sent, even for severe pain or a lost camera. Alarms are only stored, for nurses to review later. Tell the nurses before you do this.";
const WHEN_LIVE = "Alarms will sound at the station and be sent to its destinations.";

export function BedMode({ bed }: { bed: Bed }) {
  const name = bedName(bed.bed);
  async function set(mode: Bed["mode"]): Promise<void> {
    const params = { path: { bed: bed.bed } };
    const saved = await answer(api.PUT("/v1/beds/{bed}", { params, body: { mode } }));
    tell({ type: "bed saved", bed: saved, at: Date.now() });
  }
  // The keys close an open dialog when a colleague switches the bed, so that it cannot turn round.
  if (bed.mode === "shadow") {
    return (
      <Confirm
        key="live"
        text="Make live"
        label={`Make live: ${name}`}
        title={`Make ${name} live?`}
        action="Make it live"
        onConfirm={() => set("live")}
      >
        <p>{WHEN_LIVE}</p>
      </Confirm>
    );
  }
  return (
    <Confirm
      key="shadow"
      text="Shadow mode"
      label={`Shadow mode for ${name}`}
      title={`Put ${name} in shadow mode?`}
      action="Stop its alarms"
      isDanger
      onConfirm={() => set("shadow")}
    >
      <p class="problem">{name} will not alarm.</p>
      <p>{IN_SHADOW}</p>
    </Confirm>
  );
}

function stateOf({ mode, beds, beds_in_shadow: inShadow }: Ward): string {
  if (beds.length === 0) return "This ward has no beds.";
  if (inShadow.length === beds.length) return "Shadow mode: no bed of this ward will alarm.";
  if (inShadow.length === 0)
    return mode === "live"
      ? "Live: every bed alarms."
      : "Every bed has been made live, and alarms.";
  const names = inShadow.toSorted(naturally).map(bedName).join(", ");
  return `Partly in shadow mode. ${inShadow.length} of ${beds.length} beds will not alarm: ${names}.`;
}

interface Props {
  ward: Ward;
  save: (changes: WardSettings) => Promise<void>;
}

export function WardMode({ ward, save }: Props) {
  const inShadow = ward.beds_in_shadow.length;
  const beds = counted(ward.beds.length, "bed");
  return (
    <div class="setting">
      <div class="stack">
        <strong
          role="status"
          class={inShadow > 0 ? "flag" : ""}
          data-tone={inShadow > 0 ? "shadow" : undefined}
        >
          {stateOf(ward)}
        </strong>
        <p class="soft">
          In shadow mode everything is scored, and alarms are stored but reach nobody. A bed that
          joins this ward {ward.mode === "shadow" ? "goes into shadow mode" : "starts live"}.
        </p>
      </div>
      <div class="row">
        {(ward.mode === "shadow" || inShadow > 0) && (
          <Confirm
            text="Make every bed live"
            title={`Make ${ward.ward} live?`}
            action={`Make ${beds} live`}
            onConfirm={() => save({ mode: "live" })}
          >
            <p>{WHEN_LIVE} That includes beds that were put in shadow mode one by one.</p>
          </Confirm>
        )}
        {(ward.mode === "live" || inShadow < ward.beds.length) && (
          <Confirm
            text="Put the ward in shadow mode"
            title={`Put ${ward.ward} in shadow mode?`}
            action={`Stop the alarms of ${beds}`}
            isDanger
            onConfirm={() => save({ mode: "shadow" })}
          >
            <p class="problem">No bed of this ward will alarm.</p>
            <p>{IN_SHADOW}</p>
          </Confirm>
        )}
      </div>
    </div>
  );
}

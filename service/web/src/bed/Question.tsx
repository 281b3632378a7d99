// What a bed asks a nurse, without sound.

import { api } from "../api/client";
import type { Bed, Stay } from "../api/types";
import { Button, useSettled } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { bedName, patientName } from "../words";
import { forStay } from "./requests";

export function Question({ bed, stay }: { bed: Bed; stay: Stay }) {
  const disabled = !useSettled(String(bed.question));
  const atRest = (at_rest: boolean) =>
    api.POST("/v1/beds/{bed}/resting-face", { ...forStay(stay), body: { at_rest } });
  const isSame = (same: boolean) =>
    api.POST("/v1/beds/{bed}/same-patient", { ...forStay(stay), body: { same } });

  if (bed.question === "resting_face") {
    return (
      <section class="panel" data-tone="question">
        <h2>Is this how the patient looks at rest?</h2>
        <p>
          The face has only looked tense so far. Until you answer, only a stronger grimace raises an
          alarm. Look at the patient first.
        </p>
        <div class="row">
          <Button disabled={disabled} onPress={() => atRest(true)}>
            Yes, free of pain
          </Button>
          <Button disabled={disabled} onPress={() => atRest(false)}>
            No, count it as pain
          </Button>
        </div>
      </section>
    );
  }
  return (
    <section class="panel" data-tone="question">
      <h2>Has the patient changed?</h2>
      <p>
        A face that is not known as the patient's is in view, and is not being scored. If it is a
        visitor's, no answer is needed.
      </p>
      <div class="row">
        <Button disabled={disabled} onPress={() => isSame(true)}>
          No, it is the same patient
        </Button>
        <Confirm
          text="Yes, another patient"
          title={`End the stay of ${patientName(stay)}?`}
          action="Begin a new stay"
          onConfirm={() => isSame(false)}
        >
          <p>A new stay begins in {bedName(bed.bed)}, with nothing of the last one's.</p>
        </Confirm>
      </div>
    </section>
  );
}

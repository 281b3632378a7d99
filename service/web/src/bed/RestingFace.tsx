// What the face is judged against, and what a nurse can say of it.

import { api } from "../api/client";
import type { Bed, Stay } from "../api/types";
import { moment } from "../time";
import { Confirm } from "../ui/Dialog";
import { Panel } from "../ui/parts";
import { patientName } from "../words";
import { forStay } from "./requests";

const STANDINGS = {
  learning: "The face at rest is being learned. Slight pain may not alarm yet.",
  tense: "The face has only looked tense so far. Slight pain may not alarm.",
  settled: "The face at rest has been learned. Pain is a change from it.",
};

export function RestingFace({ bed, stay }: { bed: Bed; stay: Stay }) {
  const declared = bed.resting_face;
  const who = patientName(stay);
  return (
    <Panel title="The face at rest">
      <p>{bed.baseline ? STANDINGS[bed.baseline] : "The face is not being scored now."}</p>
      {declared && (
        <p>
          {declared.declared_by} set it on {moment(declared.declared_at)}.
          {!declared.applies && " The models have changed since, so set it again."}
        </p>
      )}
      <div class="row">
        <Confirm
          text="This is the face at rest"
          title={`Is ${who} free of pain now?`}
          action="Yes, free of pain"
          onConfirm={() => api.POST("/v1/beds/{bed}/resting-face", forStay(stay))}
        >
          <p>The face of the last three seconds will no longer count as pain.</p>
        </Confirm>
        <Confirm
          text="Learn it again"
          title={`Learn the face of ${who} again?`}
          action="Forget and learn again"
          onConfirm={() => api.DELETE("/v1/beds/{bed}/resting-face", forStay(stay))}
        >
          <p>
            What was learned is forgotten, and so are the faces of alarms that were marked false.
          </p>
        </Confirm>
        <Confirm
          text="The wrong face is scored"
          title={`Look for ${who} again?`}
          action="Look again"
          onConfirm={() => api.DELETE("/v1/beds/{bed}/same-patient", forStay(stay))}
        >
          <p>The scored face is forgotten, with all that was learned from it.</p>
        </Confirm>
      </div>
    </Panel>
  );
}

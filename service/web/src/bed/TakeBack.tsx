// Takes back a score or an intervention that was entered by mistake.

import { answer, api } from "../api/client";
import type { Stay } from "../api/types";
import { isAdmin, isNurse, login } from "../session/session";
import { Confirm } from "../ui/Dialog";
import { bedName, patientName } from "../words";
import type { Entry } from "./entries";
import { entriesMade } from "./requests";

export function TakeBack({ entry, stay }: { entry: Entry; stay: Stay }) {
  const { own, title } = entry;
  const isAuthor = isNurse.value && own?.by === login.value?.credential.name;
  if (!own || !(isAuthor || isAdmin.value)) return null;
  const takeBack = async () => {
    const params = { path: { bed: stay.bed, id: own.id } };
    if (entry.kind === "score") {
      await answer(api.DELETE("/v1/beds/{bed}/assessments/{id}", { params }));
    } else {
      await answer(api.DELETE("/v1/beds/{bed}/interventions/{id}", { params }));
    }
    entriesMade.value += 1;
  };
  return (
    <Confirm
      kind="quiet"
      text="Take back"
      label={`Take back ${title}`}
      title="Take this entry back?"
      action="Take it back"
      onConfirm={takeBack}
    >
      <p>
        “{title}” for {patientName(stay)} in {bedName(stay.bed)} stays on record as a mistake, and
        no longer counts. This cannot be undone.
      </p>
    </Confirm>
  );
}

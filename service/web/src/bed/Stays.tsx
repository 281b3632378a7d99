// The stays in a bed, and an earlier one's history.

import { api, everyItem } from "../api/client";
import type { Stay } from "../api/types";
import { href } from "../href";
import { alarmsVersion } from "../live/connection";
import { isAdmin } from "../session/session";
import { moment } from "../time";
import { Confirm } from "../ui/Dialog";
import { Shown, useLoaded } from "../ui/loaded";
import { Panel, Table } from "../ui/parts";
import { patientName } from "../words";
import { entriesMade } from "./requests";
import { StayHistory } from "./StayHistory";

const REFRESH_MS = 5000;

function Erase({ stay, onErased }: { stay: Stay; onErased: () => Promise<void> }) {
  async function erase(): Promise<void> {
    await api.DELETE("/v1/stays/{id}", { params: { path: { id: stay.id } } });
    await onErased();
  }
  const which = `the stay of ${patientName(stay)} from ${moment(stay.admitted_at)}`;
  return (
    <Confirm
      text="Erase"
      label={`Erase ${which}`}
      title={`Erase ${which}?`}
      action="Erase for good"
      isDanger
      onConfirm={erase}
    >
      <p>Its readings, alarms, scores and pictures are deleted. This cannot be undone.</p>
    </Confirm>
  );
}

function Earlier({ stay }: { stay: Stay }) {
  return (
    <>
      <p class="notice" data-tone="question">
        An earlier stay: {patientName(stay)}, from {moment(stay.admitted_at)} to{" "}
        {moment(stay.discharged_at ?? "")}.
      </p>
      <StayHistory
        key={stay.id}
        stay={stay}
        version={`${alarmsVersion.value} ${entriesMade.value}`}
      />
    </>
  );
}

export function Stays({ bed, opened }: { bed: string; opened: number }) {
  const load = () =>
    everyItem((cursor) =>
      api.GET("/v1/stays", { params: { query: { bed, cursor, limit: 1000 } } }),
    );
  const stays = useLoaded(load, bed, REFRESH_MS);
  const earlier = stays.value?.find((stay) => stay.id === opened && stay.discharged_at);
  if (earlier) return <Earlier stay={earlier} />;
  const row = (stay: Stay) => ({
    key: stay.id,
    cells: [
      <a
        key="link"
        href={stay.discharged_at ? href("bed", bed, "stays", stay.id) : href("bed", bed)}
      >
        {patientName(stay)}
      </a>,
      moment(stay.admitted_at),
      stay.discharged_at ? moment(stay.discharged_at) : "In the bed now",
      isAdmin.value && stay.discharged_at && <Erase stay={stay} onErased={stays.reload} />,
    ],
  });
  return (
    <Panel title="Stays in this bed">
      <Shown from={stays}>
        {(all) => (
          <Table
            columns={["Patient", "Admitted", "Discharged", "Actions"]}
            empty="Nobody has stayed here."
            rows={all.filter((stay) => stay.admitted_at !== stay.discharged_at).map(row)}
          />
        )}
      </Shown>
    </Panel>
  );
}

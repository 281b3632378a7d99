// Adds beds, puts them in wards, and shows how each is doing now.

import { Plus } from "lucide-preact";
import { api } from "../api/client";
import { hasStatus, Problem } from "../api/problems";
import type { Bed } from "../api/types";
import { href } from "../href";
import { live } from "../live/connection";
import { lookOf, stayIn } from "../live/look";
import { wardsOf } from "../live/store";
import { login } from "../session/session";
import { chosenIn, nameIn } from "../ui/checks";
import { Confirm, Opener } from "../ui/Dialog";
import { type Draft, useDraft } from "../ui/draft";
import { Form, Input, Select } from "../ui/Form";
import { Badge, Panel, Table } from "../ui/parts";
import { bedName, patientName } from "../words";
import { BedMode } from "./Mode";

// No ward's name has a slash.
const NEW_WARD = "/new";

type WardDraft = Pick<Draft<"ward" | "newWard">, "values">;

const knownWards = () => login.value?.credential.wards ?? wardsOf(live.value.beds);

function WardFields({ draft }: { draft: WardDraft }) {
  const wards = knownWards().map((ward) => [ward, ward] as const);
  const another = login.value?.credential.wards ? [] : [[NEW_WARD, "A new ward…"] as const];
  return (
    <>
      <Select name="ward" label="Ward" choices={[["", "Choose a ward"], ...wards, ...another]} />
      {draft.values.ward === NEW_WARD && <Input name="newWard" label="The new ward's name" />}
    </>
  );
}

function wardIn({ values: { ward, newWard } }: WardDraft): string {
  return ward === NEW_WARD ? nameIn("newWard", newWard, knownWards()) : chosenIn("ward", ward);
}

function AddForm({ close }: { close: () => void }) {
  const [only = NEW_WARD, second] = knownWards();
  const draft = useDraft("new bed", { name: "", ward: second ? "" : only, newWard: "" });
  async function add(): Promise<void> {
    const bed = nameIn(
      "name",
      draft.values.name,
      live.value.beds.map((each) => each.bed),
    );
    const params = { path: { bed }, header: { "if-none-match": "*" } };
    try {
      await api.PUT("/v1/beds/{bed}", { params, body: { ward: wardIn(draft) } });
    } catch (failure) {
      const isTaken = hasStatus(failure, 412);
      throw isTaken ? new Problem(`“${bed}” is there already.`, "name") : failure;
    }
  }
  return (
    <Form draft={draft} action="Add the bed" onSubmit={add} onDone={close}>
      <Input
        name="name"
        label="Bed name"
        hint="As on the wall, such as 12. No two beds share one."
      />
      <WardFields draft={draft} />
    </Form>
  );
}

export function AddBed() {
  return (
    <Opener
      kind="main"
      text={
        <>
          <Plus /> Add a bed
        </>
      }
      title="Add a bed"
    >
      {(close) => <AddForm close={close} />}
    </Opener>
  );
}

function WardForm({ bed, close }: { bed: Bed; close: () => void }) {
  const draft = useDraft(`ward of ${bed.bed}`, { ward: bed.ward ?? "", newWard: "" });
  const stay = stayIn(bed);
  const save = async () =>
    api.PUT("/v1/beds/{bed}", {
      params: { path: { bed: bed.bed } },
      body: { ward: wardIn(draft) },
    });
  return (
    <Form draft={draft} action="Change the ward" needsChange onSubmit={save} onDone={close}>
      {stay && (
        <p class="problem">
          {patientName(stay)} is in this bed. The old ward's nurses will no longer get its alarms.
        </p>
      )}
      <WardFields draft={draft} />
      <p class="soft">
        A bed that joins a ward in shadow mode goes into shadow mode, and will not alarm.
      </p>
    </Form>
  );
}

function Actions({ bed }: { bed: Bed }) {
  const name = bedName(bed.bed);
  return (
    <div class="row">
      <BedMode bed={bed} />
      <Opener text="Change ward" label={`Change ward of ${name}`} title={`The ward of ${name}`}>
        {(close) => <WardForm bed={bed} close={close} />}
      </Opener>
      <Confirm
        text="Delete"
        label={`Delete ${name}`}
        title={`Delete ${name}?`}
        action={`Delete ${name}`}
        isDanger
        onConfirm={() => api.DELETE("/v1/beds/{bed}", { params: { path: { bed: bed.bed } } })}
      >
        <p>A bed can be deleted only when every stay in it has been erased.</p>
      </Confirm>
    </div>
  );
}

function Reach({ bed }: { bed: Bed }) {
  if (live.value.contact !== "live") return <Badge tone="gap">Not known</Badge>;
  if (bed.mode === "shadow") return <Badge tone="shadow">No: shadow mode</Badge>;
  return bed.listening ? <Badge tone="good">Yes</Badge> : <Badge tone="urgent">Nobody</Badge>;
}

export function Beds() {
  return (
    <Panel title="Beds" tools={<AddBed />}>
      <Table
        columns={["Bed", "Ward", "Now", "Alarms reach someone", "Actions"]}
        empty="There are no beds yet."
        rows={live.value.beds.map((bed) => ({
          key: bed.bed,
          cells: [
            <a key="link" href={href("bed", bed.bed)}>
              {bedName(bed.bed)}
            </a>,
            bed.ward ?? "No ward",
            lookOf(bed, live.value).headline,
            <Reach key="reach" bed={bed} />,
            <Actions key="actions" bed={bed} />,
          ],
        }))}
      />
      <p class="soft">
        Alarms reach someone through a destination that works, or a nurse's or wall screen that is
        open with its sound on. An admin's own page does not count.
      </p>
    </Panel>
  );
}

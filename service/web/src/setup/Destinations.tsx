// The pagers, phones and systems that alarms are sent to.

import { Plus } from "lucide-preact";
import { answer, api } from "../api/client";
import { Problem } from "../api/problems";
import type { Alarm, Destination } from "../api/types";
import { Button } from "../ui/Button";
import { nameIn } from "../ui/checks";
import { Confirm, Opener } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { CheckList, Form, Input, packed, Select, unpacked } from "../ui/Form";
import { type Loaded, Shown, useLoaded } from "../ui/loaded";
import { Badge, Panel, Table } from "../ui/parts";
import { say } from "../ui/toast";
import { bedName, joined } from "../words";
import { bedChoices, wardChoices } from "./Logins";
import { newSecret } from "./Secret";

const REFRESH_MS = 3000;
const KINDS = { "": "All alarms", pain: "Pain alarms", technical: "Technical alarms" };
const STEPS = [
  "At once",
  "At the first escalation",
  "At the second escalation",
  "At the third escalation",
];
const URL_HINT =
  "https:// for a webhook, mllp:// for HL7, or mailto:// and others for phones and mail.";

const nameOf = (destination: Destination) => destination.name ?? `Destination ${destination.id}`;
const about = ({ id }: Destination) => ({ params: { path: { id } } });
const kindOf = (destination?: Destination) =>
  destination?.kinds?.length === 1 ? (destination.kinds[0] ?? "") : "";

interface Props {
  all: Loaded<Destination[]>;
  destination?: Destination;
}

function DestinationForm({ all, destination, close }: Props & { close: () => void }) {
  const draft = useDraft(`destination ${destination?.id ?? "new"}`, {
    name: destination?.name ?? "",
    url: "",
    kinds: kindOf(destination) as string,
    step: String(destination?.step ?? 0),
    wards: packed(destination?.wards ?? null),
    beds: packed(destination?.beds ?? null),
  });

  async function save({ name, url, kinds, step, wards, beds }: typeof draft.values): Promise<void> {
    const others = all.value?.filter((each) => each.id !== destination?.id).map(nameOf);
    const body = {
      name: nameIn("name", name, others),
      url: url.trim(),
      kinds: kinds ? [kinds as Alarm["kind"]] : null,
      step: Number(step),
      wards: unpacked(wards),
      beds: unpacked(beds),
    };
    if (destination) {
      const changes = Object.fromEntries(draft.changed.map((field) => [field, body[field]]));
      await api.PATCH("/v1/destinations/{id}", { ...about(destination), body: changes });
    } else {
      if (!body.url) throw new Problem("Enter an address.", "url");
      const { secret } = await answer(api.POST("/v1/destinations", { body }));
      const use = "The receiver checks with this that an alarm comes from Painwatch.";
      if (secret) newSecret.value = { title: `The secret of ${body.name}`, secret, use };
    }
    void all.reload();
  }

  const hint = destination ? `Leave it empty to keep ${destination.url}…` : URL_HINT;
  return (
    <Form draft={draft} action="Save the destination" needsChange onSubmit={save} onDone={close}>
      <Input name="name" label="Name" />
      <Input name="url" label="Address" hint={hint} maxLength={2000} />
      <div class="fields">
        <Select name="kinds" label="Gets" choices={Object.entries(KINDS)} />
        <Select name="step" label="When" choices={Object.entries(STEPS)} />
      </div>
      <CheckList name="wards" label="For these wards" choices={wardChoices()} />
      <CheckList
        name="beds"
        label="And for these beds"
        hint="Tick no ward and no bed for all of them."
        choices={bedChoices()}
      />
    </Form>
  );
}

function Actions({ all, destination }: Required<Props>) {
  const name = nameOf(destination);
  async function test(): Promise<void> {
    const { error } = await answer(api.POST("/v1/destinations/{id}/test", about(destination)));
    if (error) throw new Problem(`The test did not reach ${name}: ${error}.`);
    say({ text: `The test has reached ${name}.` });
  }
  async function remove(): Promise<void> {
    await api.DELETE("/v1/destinations/{id}", about(destination));
    await all.reload();
  }
  return (
    <div class="row">
      <Button label={`Send a test to ${name}`} onPress={test}>
        Send a test
      </Button>
      <Opener text="Edit" label={`Edit ${name}`} title={`Edit ${name}`}>
        {(close) => <DestinationForm all={all} destination={destination} close={close} />}
      </Opener>
      <Confirm
        text="Delete"
        label={`Delete ${name}`}
        title={`Delete ${name}?`}
        action={`Delete ${name}`}
        isDanger
        onConfirm={remove}
      >
        <p>It gets no more alarms. The record of those that it was sent is kept.</p>
      </Confirm>
    </div>
  );
}

function State({ destination: { failing, waiting } }: { destination: Destination }) {
  const count = waiting > 0 && `${waiting} waiting`;
  if (failing) return <Badge tone="urgent">{joined("Failing", count)}</Badge>;
  return <Badge tone={count ? "gap" : "good"}>{count || "Nothing waits"}</Badge>;
}

export function Destinations() {
  const load = async () => (await answer(api.GET("/v1/destinations"))).items;
  const all = useLoaded(load, "destinations", REFRESH_MS);
  const add = (
    <Opener
      kind="main"
      text={
        <>
          <Plus /> Add a destination
        </>
      }
      title="Add a destination"
    >
      {(close) => <DestinationForm all={all} close={close} />}
    </Opener>
  );
  return (
    <Panel title="Destinations" tools={add}>
      <Shown from={all}>
        {(destinations) => (
          <Table
            columns={["Name", "Address", "Gets", "State", "Actions"]}
            empty="Alarms are sent nowhere. They show only on open screens."
            rows={destinations.map((destination) => ({
              key: destination.id,
              cells: [
                nameOf(destination),
                destination.url,
                joined(
                  KINDS[kindOf(destination)],
                  STEPS[destination.step]?.toLowerCase(),
                  destination.wards?.join(", "),
                  destination.beds?.map(bedName).join(", "),
                ),
                <State key="state" destination={destination} />,
                <Actions key="actions" all={all} destination={destination} />,
              ],
            }))}
          />
        )}
      </Shown>
    </Panel>
  );
}

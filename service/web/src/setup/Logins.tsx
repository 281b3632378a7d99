// The people and devices that can log in.

import { Plus } from "lucide-preact";
import { answer, api } from "../api/client";
import { hasStatus, Problem } from "../api/problems";
import type { Credential, Role } from "../api/types";
import { live } from "../live/connection";
import { wardsOf } from "../live/store";
import { login } from "../session/session";
import { chosenIn, nameIn } from "../ui/checks";
import { Confirm, Opener } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { CheckList, Form, Input, Select, unpacked } from "../ui/Form";
import { type Loaded, Shown } from "../ui/loaded";
import { Badge, Panel, Table } from "../ui/parts";
import { bedName, joined, ROLES, reachOf } from "../words";
import { newSecret } from "./Secret";

const MAY: Record<Role, string> = {
  nurse: "Sees beds and faces, answers alarms, admits and discharges.",
  dashboard: "Shows beds and sounds alarms, but cannot answer them or see faces.",
  camera: "Films one bed, and sees nothing else.",
  admin: "Does everything, and sets Painwatch up.",
};
const USES: Record<Role, string> = {
  nurse: "Give this to that nurse alone.",
  dashboard: "Open the link on the wall screen. It then stays logged in.",
  camera: "Open the link on the bedside device, or give the token to the camera program.",
  admin: "Give this to that admin alone.",
};

export const wardChoices = () => wardsOf(live.value.beds).map((ward) => [ward, ward] as const);
export const bedChoices = () =>
  live.value.beds.map((bed) => [bed.bed, joined(bedName(bed.bed), bed.ward)] as const);

interface AddProps {
  forRole: Role;
  logins: Loaded<Credential[]>;
}

function AddForm({ forRole: offered, logins, close }: AddProps & { close: () => void }) {
  const draft = useDraft(`new ${offered}`, {
    role: offered as string,
    name: "",
    wards: "",
    bed: "",
  });
  const role = draft.values.role as Role;
  async function add({ name, wards, bed }: typeof draft.values): Promise<void> {
    const body = {
      role,
      name: nameIn(
        "name",
        name,
        logins.value?.map((each) => each.name),
      ),
      bed: role === "camera" ? chosenIn("bed", bed) : null,
      wards: role === "camera" ? null : unpacked(wards),
    };
    const { token } = await answer(api.POST("/v1/tokens", { body })).catch((failure) => {
      throw hasStatus(failure, 409)
        ? new Problem(`“${body.name}” is there already.`, "name")
        : failure;
    });
    const link = `${location.origin}${location.pathname}#token=${token}`;
    newSecret.value = { title: `The login of ${body.name}`, secret: token, use: USES[role], link };
    void logins.reload();
  }
  return (
    <Form draft={draft} action="Add the login" onSubmit={add} onDone={close}>
      <Select name="role" label="Who is it for?" hint={MAY[role]} choices={Object.entries(ROLES)} />
      <Input name="name" label="Name" hint="What they do is logged under it." />
      {role === "camera" ? (
        <Select name="bed" label="Bed" choices={[["", "Choose a bed"], ...bedChoices()]} />
      ) : (
        <CheckList
          name="wards"
          label="Only these wards"
          hint="Tick none for every ward."
          choices={wardChoices()}
        />
      )}
    </Form>
  );
}

export function AddLogin({ text, ...props }: AddProps & { text: string }) {
  return (
    <Opener
      kind="main"
      text={
        <>
          <Plus /> {text}
        </>
      }
      title={text}
    >
      {(close) => <AddForm {...props} close={close} />}
    </Opener>
  );
}

/** A login that was made another way may name a ward or a bed that is not there. */
function Reach({ credential }: { credential: Credential }) {
  const { beds, contact } = live.value;
  const unknown = credential.wards?.filter((ward) => !wardsOf(beds).includes(ward)) ?? [];
  const lacksBed = credential.bed !== null && beds.every((bed) => bed.bed !== credential.bed);
  const fault = joined(
    lacksBed && "No such bed",
    unknown.length > 0 && `No bed is in ${unknown.join(", ")}`,
  );
  return (
    <>
      {reachOf(credential)} {fault && contact === "live" && <Badge tone="urgent">{fault}</Badge>}
    </>
  );
}

function Revoke({
  credential: { name, bed },
  logins,
}: { credential: Credential } & Pick<AddProps, "logins">) {
  async function revoke(): Promise<void> {
    await api.DELETE("/v1/tokens/{name}", { params: { path: { name } } });
    await logins.reload();
  }
  return (
    <Confirm
      text="Revoke"
      label={`Revoke ${name}`}
      title={`Revoke the login of ${name}?`}
      action={`Revoke ${name}`}
      isDanger
      onConfirm={revoke}
    >
      <p>Every screen that uses it is logged out within seconds.</p>
      {bed && <p class="problem">{bedName(bed)} then has no camera.</p>}
      {name === login.value?.credential.name && <p class="problem">This is your own login.</p>}
    </Confirm>
  );
}

export function Logins({ logins }: Pick<AddProps, "logins">) {
  return (
    <Panel
      title="People and devices"
      tools={<AddLogin text="Add a login" forRole="nurse" logins={logins} />}
    >
      <Shown from={logins}>
        {(all) => (
          <Table
            columns={["Name", "Role", "For", "Actions"]}
            empty="There are no logins yet."
            rows={all.map((credential) => ({
              key: credential.name,
              cells: [
                credential.name,
                ROLES[credential.role],
                <Reach key="reach" credential={credential} />,
                <Revoke key="revoke" credential={credential} logins={logins} />,
              ],
            }))}
          />
        )}
      </Shown>
    </Panel>
  );
}

// What a nurse does at a bed. Each dialog names the patient that it is for.

import {
  ArrowRightLeft,
  ClipboardPen,
  DoorOpen,
  HandHeart,
  Pause,
  Play,
  Tag,
  UserPlus,
} from "lucide-preact";
import { api } from "../api/client";
import type { Bed, PauseReason, Stay } from "../api/types";
import { href } from "../href";
import { live } from "../live/connection";
import { stayIn } from "../live/look";
import { waitingPain } from "../live/priority";
import { Button } from "../ui/Button";
import { chosenIn, wholeNumberIn } from "../ui/checks";
import { Confirm, Opener } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { Form, Input, Select } from "../ui/Form";
import { bedName, joined, PAUSE_REASONS, patientName } from "../words";
import { InterventionForm } from "./InterventionForm";
import { forStay } from "./requests";
import { ScoreButton } from "./Scoring";

interface FormProps {
  stay: Stay;
  close: () => void;
}

function PatientField() {
  const hint = "The hospital's number for the patient. Never a name.";
  return <Input name="patient" label="Patient reference" hint={hint} maxLength={128} />;
}

function AdmitForm({ bed, close }: { bed: Bed; close: () => void }) {
  const draft = useDraft(`admit ${bed.bed}`, { patient: "" });
  const params = { path: { bed: bed.bed }, query: { stay: bed.stay?.id } };
  const admit = ({ patient }: typeof draft.values) =>
    api.POST("/v1/beds/{bed}/admit", { params, body: { patient: patient.trim() || null } });
  return (
    <Form draft={draft} action="Admit" onSubmit={admit} onDone={close}>
      <PatientField />
    </Form>
  );
}

function PauseForm({ stay, close }: FormProps) {
  const draft = useDraft(`pause ${stay.id}`, { reason: "care", minutes: "15" });
  async function pause({ reason, minutes }: typeof draft.values): Promise<void> {
    const body = {
      reason: reason as PauseReason,
      minutes: wholeNumberIn("minutes", minutes, 1, 480),
    };
    await api.POST("/v1/beds/{bed}/pause", { ...forStay(stay), body });
  }
  return (
    <Form draft={draft} action="Pause the watch" onSubmit={pause} onDone={close}>
      <p>Nothing is watched and no alarm is raised until the time is up.</p>
      <Select name="reason" label="Reason" choices={Object.entries(PAUSE_REASONS)} />
      <Input name="minutes" label="For how long" type="number" unit="minutes, up to 480" />
    </Form>
  );
}

const changeStay = (stay: Stay, body: { patient?: string | null; bed?: string }) =>
  api.PATCH("/v1/stays/{id}", { params: { path: { id: stay.id } }, body });

function ReferenceForm({ stay, close }: FormProps) {
  const draft = useDraft(`reference ${stay.id}`, { patient: stay.patient ?? "" });
  const save = ({ patient }: typeof draft.values) =>
    changeStay(stay, { patient: patient.trim() || null });
  return (
    <Form draft={draft} action="Save the reference" needsChange onSubmit={save} onDone={close}>
      <p>History and alarms stay as they are. For another patient, discharge this one first.</p>
      <PatientField />
    </Form>
  );
}

function MoveForm({ stay, close }: FormProps) {
  const draft = useDraft(null, { bed: "" });
  const free = live.value.beds.filter((bed) => bed.bed !== stay.bed && !stayIn(bed)?.patient);
  async function move({ bed }: typeof draft.values): Promise<void> {
    await changeStay(stay, { bed: chosenIn("bed", bed) });
    location.hash = href("bed", bed);
  }
  const choices = free.map((bed) => [bed.bed, joined(bedName(bed.bed), bed.ward)] as const);
  return (
    <Form draft={draft} action="Move the patient" onSubmit={move} onDone={close}>
      <p>History, limits and open alarms go along.</p>
      <Select name="bed" label="To" choices={[["", "Choose a bed"], ...choices]} />
    </Form>
  );
}

function Discharge({ stay }: { stay: Stay }) {
  const isInPain = waitingPain(live.value.alarms).some((alarm) => alarm.stay === stay.id);
  return (
    <Confirm
      text={
        <>
          <DoorOpen /> Discharge
        </>
      }
      title={`Discharge ${patientName(stay)} from ${bedName(stay.bed)}?`}
      action={`Discharge ${patientName(stay)}`}
      isDanger
      onConfirm={() => api.POST("/v1/beds/{bed}/discharge", forStay(stay))}
    >
      <p>The bed is not watched again until the next admission.</p>
      {isInPain && <p class="problem">This closes a pain alarm that nobody has answered.</p>}
    </Confirm>
  );
}

export function Care({ bed }: { bed: Bed }) {
  const stay = stayIn(bed);
  if (!stay) {
    return (
      <Opener
        kind="main"
        text={
          <>
            <UserPlus /> Admit a patient
          </>
        }
        title={`Admit to ${bedName(bed.bed)}`}
      >
        {(close) => <AdmitForm bed={bed} close={close} />}
      </Opener>
    );
  }
  const who = `${patientName(stay)} in ${bedName(bed.bed)}`;
  return (
    <>
      <ScoreButton bed={bed} kind="main">
        <ClipboardPen /> Score
      </ScoreButton>
      <Opener
        text={
          <>
            <HandHeart /> Intervention
          </>
        }
        title={`Intervention for ${who}`}
      >
        {(close) => <InterventionForm stay={stay} close={close} />}
      </Opener>
      {bed.pause ? (
        <Button onPress={() => api.DELETE("/v1/beds/{bed}/pause", forStay(stay))}>
          <Play /> Resume now
        </Button>
      ) : (
        <Opener
          text={
            <>
              <Pause /> Pause
            </>
          }
          title={`Pause for ${who}`}
        >
          {(close) => <PauseForm stay={stay} close={close} />}
        </Opener>
      )}
      <Opener
        text={
          <>
            <Tag /> Reference
          </>
        }
        title={`Reference of ${who}`}
      >
        {(close) => <ReferenceForm stay={stay} close={close} />}
      </Opener>
      <Opener
        text={
          <>
            <ArrowRightLeft /> Move
          </>
        }
        title={`Move ${who}`}
      >
        {(close) => <MoveForm stay={stay} close={close} />}
      </Opener>
      <Discharge stay={stay} />
    </>
  );
}

// This device as a bed's camera, or as a trial on an admin's own face.

import { useEffect, useId, useRef } from "preact/hooks";
import { ToneIcon } from "../alarms/ToneIcon";
import { api } from "../api/client";
import type { Bed } from "../api/types";
import { forStay } from "../bed/requests";
import { live } from "../live/connection";
import { stayIn, type Tone } from "../live/look";
import { isAdmin } from "../session/session";
import { bedChoices } from "../setup/Logins";
import { Button } from "../ui/Button";
import { chosenIn } from "../ui/checks";
import { Opener } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { Form, Select } from "../ui/Form";
import { useLoaded } from "../ui/loaded";
import { Message, Panel, Vas } from "../ui/parts";
import { bedName, LEVELS, patientName, STATUSES } from "../words";
import { type Filming, filming, startFilming, stopFilming } from "./filming";

const PAUSE_MINUTES = 15;
const ADVICE: Partial<Record<Bed["status"], string>> = {
  no_face: "Point the camera at the face, or bring it closer.",
  dark: "Turn on a light.",
  unclear: "Keep only the patient in view.",
  covered: "The eyes and brows must show.",
  paused: "A nurse has paused this bed.",
  discharged: "Nothing is watched until a patient is admitted.",
};

function Reading({ reading, trouble }: Filming) {
  let tone: Tone = trouble ? "technical" : "unseen";
  let headline = trouble ? "Not watching" : "Starting…";
  if (reading) headline = reading.level ? LEVELS[reading.level] : STATUSES[reading.status];
  if (reading?.level) tone = reading.level === "none" ? "calm" : "pain-seen";
  let advice = reading ? ADVICE[reading.status] : trouble && `${trouble} It keeps trying.`;
  if (reading?.hidden && reading.status === "ok") {
    tone = "hidden";
    headline = "Watching";
    advice = "The face is in view. This ward hides the estimate here.";
  }
  return (
    <div class="present" data-tone={tone}>
      <ToneIcon tone={tone} />
      <p class="what" role="status">
        <strong>{headline}</strong>
        <span>{advice}</span>
      </p>
      <Vas value={reading?.vas} />
    </div>
  );
}

function Preview({ media }: { media: MediaStream | null }) {
  const video = useRef<HTMLVideoElement>(null);
  useEffect(() => {
    if (video.current) video.current.srcObject = media;
  }, [media]);
  return (
    <video
      ref={video}
      class="preview"
      aria-label="This camera's picture"
      muted
      playsInline
      autoplay
    />
  );
}

function Device({ bed, media }: Filming) {
  const id = useId();
  const load = () => navigator.mediaDevices.enumerateDevices();
  const devices = useLoaded(load, media?.id ?? "", 10_000).value ?? [];
  const cameras = devices.filter((device) => device.kind === "videoinput" && device.deviceId);
  if (cameras.length < 2) return null;
  function choose(deviceId: string): void {
    localStorage.setItem("camera", deviceId);
    void startFilming(bed);
  }
  const inUse = media?.getVideoTracks()[0]?.getSettings().deviceId;
  return (
    <div class="field">
      <label for={id}>Camera</label>
      <select id={id} value={inUse} onInput={(event) => choose(event.currentTarget.value)}>
        {cameras.map(({ deviceId, label }, index) => (
          <option key={deviceId} value={deviceId}>
            {label || `Camera ${index + 1}`}
          </option>
        ))}
      </select>
    </div>
  );
}

function Stop({ bed }: { bed: string | null }) {
  const filmed = live.value.beds.find((each) => each.bed === bed);
  const stay = filmed && !filmed.pause ? stayIn(filmed) : null;
  if (!stay) return <Button onPress={stopFilming}>Stop</Button>;
  const pauseAndStop = async () => {
    await api.POST("/v1/beds/{bed}/pause", {
      ...forStay(stay),
      body: { minutes: PAUSE_MINUTES, reason: "other" },
    });
    stopFilming();
  };
  return (
    <Opener text="Stop" title={`Stop filming ${patientName(stay)} in ${bedName(stay.bed)}?`}>
      {(close) => (
        <div class="stack" tabIndex={-1} autofocus>
          <p>
            Unless the bed is paused or another camera takes over, nurses get the alarm “Camera
            lost”.
          </p>
          <div class="row">
            <Button kind="main" onPress={pauseAndStop}>
              Pause for {PAUSE_MINUTES} min and stop
            </Button>
            <Button onPress={stopFilming}>Stop without a pause</Button>
            <Button onPress={close}>Cancel</Button>
          </div>
        </div>
      )}
    </Opener>
  );
}

function Start() {
  const draft = useDraft(null, { bed: "" });
  const start = async ({ bed }: typeof draft.values) => void startFilming(chosenIn("bed", bed));
  return (
    <div class="page">
      <h1>Camera</h1>
      <div class="columns">
        <Panel title="Try it on your own face">
          <p>
            Sit still for a few seconds, and then grimace. Nothing is stored, and nobody is called.
          </p>
          <div class="row">
            <Button kind="main" onPress={() => void startFilming(null)}>
              Start the trial
            </Button>
          </div>
        </Panel>
        <Panel title="Film a bed with this device">
          <p>
            Its alarms are real, unless the bed is in shadow mode. To leave a device at a bed, give
            it a camera's own login.
          </p>
          <Form draft={draft} action="Start filming" onSubmit={start}>
            <Select name="bed" label="Bed" choices={[["", "Choose a bed"], ...bedChoices()]} />
          </Form>
        </Panel>
      </div>
    </div>
  );
}

export function CameraPage() {
  const present = filming.value;
  if (!navigator.mediaDevices) {
    return (
      <Message title="This device cannot film here">
        <p role="alert">
          A browser gives a page the camera only at an address that starts with https.
        </p>
      </Message>
    );
  }
  if (!present) return isAdmin.value ? <Start /> : <Message title="Camera" />;
  return (
    <div class="page narrow">
      <div class="split">
        <h1>{present.bed === null ? "Trial" : `Camera of ${bedName(present.bed)}`}</h1>
        {isAdmin.value && <Stop bed={present.bed} />}
      </div>
      <Reading {...present} />
      <Preview media={present.media} />
      <Device {...present} />
      <p class="soft">
        {present.bed === null
          ? "This is a trial. Nothing is stored, and nobody is called."
          : "Aim at the face from up to two metres. Keep this page in front, and the device on its charger."}
      </p>
    </div>
  );
}

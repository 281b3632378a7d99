// An admin's pages, with the steps from an empty server to a watched bed.

import { Check } from "lucide-preact";
import { answer, api } from "../api/client";
import type { Credential } from "../api/types";
import { href } from "../href";
import { live } from "../live/connection";
import { login } from "../session/session";
import { type Loaded, useLoaded } from "../ui/loaded";
import { Panel, Tabs } from "../ui/parts";
import { counted } from "../words";
import { Audit } from "./Audit";
import { AddBed, Beds } from "./Beds";
import { Destinations } from "./Destinations";
import { AddLogin, Logins } from "./Logins";
import { Wards } from "./Wards";

const REFRESH_MS = 5000;
const TABS = {
  "": "Beds",
  wards: "Wards",
  logins: "People and devices",
  destinations: "Destinations",
  audit: "Audit log",
};

const FOR_EVERY_ADMIN = ["", "wards", "audit"];

function Steps({ logins }: { logins: Loaded<Credential[]> }) {
  const { beds, contact } = live.value;
  const has = (...roles: string[]) =>
    Boolean(logins.value?.some((each) => roles.includes(each.role)));
  const isFilmed = beds.some((bed) => bed.frame !== null);
  const liveBeds = beds.filter((bed) => bed.mode === "live");
  const inShadow = beds.length - liveBeds.length;
  const steps = [
    {
      title: "Add a bed",
      text: "Give it the name that is on the wall, and a ward.",
      isDone: beds.length > 0,
      tool: <AddBed />,
    },
    {
      title: "Give it a camera",
      text: "A tablet or a network camera gets a login of its own.",
      isDone: has("camera") || isFilmed,
      tool: <AddLogin text="Add a camera" forRole="camera" logins={logins} />,
    },
    {
      title: "Start the camera",
      text: "Open its link on the bedside device. The first picture begins the watch.",
      isDone: isFilmed,
      tool: <a href={href("camera")}>Or use this device</a>,
    },
    {
      title: "Let alarms reach someone",
      text:
        inShadow > 0 && liveBeds.length === 0
          ? "Every bed is in shadow mode, so no alarm reaches anyone until a bed is made live."
          : "Open a nurse's or a wall screen's link and tap the page once, or add a destination.",
      isDone: liveBeds.length > 0 && liveBeds.every((bed) => bed.listening),
      tool: <AddLogin text="Add a nurse" forRole="nurse" logins={logins} />,
    },
  ];
  const next = steps.find((step) => !step.isDone);
  if (!logins.value || contact === "connecting") return null;
  const allDone =
    inShadow > 0
      ? `Alarms reach someone, except from ${counted(inShadow, "bed")} in shadow mode`
      : "Beds are watched, and alarms reach someone";
  return (
    <Panel title={next ? "From here to a watched bed" : allDone}>
      <ol class="steps">
        {steps.map((step, index) => (
          <li
            key={step.title}
            data-done={step.isDone}
            aria-current={step === next ? "step" : undefined}
          >
            <span class="number">{step.isDone ? <Check aria-label="Done" /> : index + 1}</span>
            <strong>{step.title}</strong>
            <p class="soft">{step.text}</p>
            {/* It stays in place, so that its open dialog outlasts the step. */}
            <div class="tool">{step.tool}</div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

export function SetupPage({ tab }: { tab: string }) {
  const isHead = login.value?.credential.wards === null;
  const load = async () => (isHead ? (await answer(api.GET("/v1/tokens"))).items : []);
  const logins = useLoaded(load, "logins", REFRESH_MS);
  const allowed = Object.entries(TABS).filter(([name]) => isHead || FOR_EVERY_ADMIN.includes(name));
  const shown = allowed.some(([name]) => name === tab) ? tab : "";
  const tabs = allowed.map(([name, text]) => ({
    text,
    to: href("setup", name),
    isCurrent: name === shown,
  }));
  return (
    <div class="page">
      <h1>Set-up</h1>
      <Tabs label="Set-up" tabs={tabs} />
      {shown === "" && isHead && <Steps logins={logins} />}
      {shown === "" && <Beds />}
      {shown === "wards" && <Wards />}
      {shown === "logins" && <Logins logins={logins} />}
      {shown === "destinations" && <Destinations />}
      {shown === "audit" && <Audit logins={logins.value ?? []} />}
    </div>
  );
}

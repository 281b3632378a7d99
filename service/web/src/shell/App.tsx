// Shows the login form, or the page that the address names. No page outlasts its login.

import { effect } from "@preact/signals";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { AlarmPage } from "../alarms/AlarmPage";
import { AlarmsPage } from "../alarms/AlarmsPage";
import type { Login } from "../api/types";
import { BedPage } from "../bed/BedPage";
import { CameraPage } from "../camera/CameraPage";
import { resumeFilming, stopFilming } from "../camera/filming";
import { sound } from "../device/sound";
import { needOf } from "../device/tones";
import { href } from "../href";
import { follow, live } from "../live/connection";
import { isWaiting } from "../live/priority";
import { HandoverPage } from "../pilot/HandoverPage";
import { PilotPage } from "../pilot/PilotPage";
import { route } from "../route";
import { LoginPage } from "../session/LoginPage";
import { access, isAdmin, isNurse } from "../session/session";
import { newSecret, Secret } from "../setup/Secret";
import { SetupPage } from "../setup/SetupPage";
import { Message } from "../ui/parts";
import { say } from "../ui/toast";
import { WardPage } from "../ward/WardPage";
import { AboutPage } from "./AboutPage";
import { AlarmBar } from "./AlarmBar";
import { Header } from "./Header";
import { Notices } from "./Notices";

const WITH_TABS = ["setup", "pilot"];

function Page() {
  const [page, name = "", ...rest] = route.value;
  if (page === "bed") return <BedPage name={name} steps={rest} />;
  if (page === "alarms") return <AlarmsPage />;
  if (page === "alarm") return <AlarmPage id={Number(name) || 0} />;
  if (page === "handover") return <HandoverPage />;
  if (page === "pilot" && isNurse.value) return <PilotPage tab={name} />;
  if (page === "about") return <AboutPage />;
  if (page === "setup" && isAdmin.value) return <SetupPage tab={name} />;
  if (page === "camera" && isAdmin.value) return <CameraPage />;
  return <WardPage ward={page === "ward" ? name : null} />;
}

/** A page that fails must not take the alarm bar with it. */
function GuardedPage() {
  const [failure] = useErrorBoundary(reportError);
  if (!failure) return <Page />;
  return (
    <Message title="This page cannot be shown">
      <a href={href("alarms")}>Go to the alarms</a>
    </Message>
  );
}

function watchWard(): () => void {
  const unfollow = follow();
  const stopSounding = effect(() => {
    const { alarms, contact } = live.value;
    const waiting = alarms.filter(isWaiting).length;
    const count = waiting ? `(${waiting}) ` : "";
    document.title = `${contact === "lost" ? "NO CONTACT · " : count}Painwatch`;
    sound(needOf(live.value));
  });
  return () => {
    stopSounding();
    unfollow();
  };
}

function Station({ login }: { login: Login }) {
  const { role, bed } = login.credential;
  const main = useRef<HTMLElement>(null);
  const [page = ""] = route.value;
  const subject = WITH_TABS.includes(page) ? page : route.value.slice(0, 2).join("/");
  useEffect(() => {
    resumeFilming(bed);
    const stopWatching = role === "camera" ? null : watchWard();
    return () => {
      stopWatching?.();
      stopFilming();
      say(null);
      newSecret.value = null;
    };
  }, [role, bed]);
  useEffect(() => {
    main.current?.scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [subject]);
  return (
    <div class="station" data-role={role}>
      <Header login={login} />
      {role !== "camera" && <AlarmBar />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <main ref={main} tabIndex={0}>
        {role === "camera" ? <CameraPage /> : <GuardedPage key={subject} />}
      </main>
      <Notices login={login} />
      <Secret />
    </div>
  );
}

export function App() {
  const present = access.value;
  if (present.state === "out") return <LoginPage {...present} />;
  if (present.state === "in") {
    return <Station key={JSON.stringify(present.login.credential)} login={present.login} />;
  }
  return (
    <main class="alone">
      {present.isUnanswered && (
        <Message title="No contact with the server">
          <p role="alert">No bed is being shown. This page keeps trying.</p>
        </Message>
      )}
    </main>
  );
}

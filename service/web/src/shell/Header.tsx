// The top line: the pages, the time, and this screen's own settings.

import {
  BedDouble,
  Bell,
  Camera,
  ChartNoAxesCombined,
  CircleUserRound,
  ClipboardList,
  type LucideIcon,
  Moon,
  Settings,
  Sun,
  Volume2,
} from "lucide-preact";
import type { Login } from "../api/types";
import { testSound } from "../device/sound";
import { switchTheme, theme } from "../device/theme";
import { href } from "../href";
import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { route } from "../route";
import { logOut } from "../session/session";
import { clockWithSeconds, moment } from "../time";
import { Button } from "../ui/Button";
import { Opener } from "../ui/Dialog";
import { Facts } from "../ui/parts";
import { ROLES, reachOf } from "../words";
import { Logo } from "./Logo";

type Link = [page: string, text: string, icon: LucideIcon, alsoOn: string];

const FOR_READERS: Link[] = [
  ["", "Ward", BedDouble, "ward bed"],
  ["alarms", "Alarms", Bell, "alarm"],
  ["handover", "Handover", ClipboardList, "handover"],
];
const FOR_NURSES: Link[] = [...FOR_READERS, ["pilot", "Pilot", ChartNoAxesCombined, "pilot"]];
const LINKS: Record<string, Link[]> = {
  admin: [
    ...FOR_NURSES,
    ["camera", "Camera", Camera, "camera"],
    ["setup", "Set-up", Settings, "setup"],
  ],
  nurse: FOR_NURSES,
  dashboard: FOR_READERS,
};

/** It shows seconds, so that a frozen screen can be told from a quiet ward. */
function Clock() {
  return <time class="clock">{clockWithSeconds(serverNow(live.value))}</time>;
}

function Account({ login: { credential, expires_at, unattended } }: { login: Login }) {
  const isCamera = credential.role === "camera";
  const until = expires_at && `Until ${moment(expires_at)}, and for longer while it is used`;
  const opener = (
    <>
      <CircleUserRound />
      <span class="who">{credential.name}</span>
    </>
  );
  return (
    <Opener
      kind="quiet"
      text={opener}
      label={`${credential.name}: this screen`}
      title="This screen"
    >
      {(close) => (
        <div class="stack">
          <Facts
            facts={{
              "Logged in as": `${credential.name} (${ROLES[credential.role].toLowerCase()})`,
              For: reachOf(credential),
              "Stays logged in": unattended ? "For as long as it is open" : until,
            }}
          />
          <div class="row">
            {!isCamera && (
              <Button onPress={testSound} repeats>
                <Volume2 /> Test sound
              </Button>
            )}
            <Button onPress={switchTheme} repeats>
              {theme.value === "dark" ? <Sun /> : <Moon />}
              {theme.value === "dark" ? "Light colours" : "Dark colours"}
            </Button>
            {expires_at && <Button onPress={logOut}>Log out</Button>}
          </div>
          <p class="soft">
            Painwatch supports a nurse's own assessment. It is not a certified medical device.{" "}
            {!isCamera && (
              <a href={href("about")} onClickCapture={close}>
                What the models were validated on
              </a>
            )}
          </p>
          <div class="row">
            <Button kind="main" onPress={close}>
              Close
            </Button>
          </div>
        </div>
      )}
    </Opener>
  );
}

export function Header({ login }: { login: Login }) {
  const [page = ""] = route.value;
  const links = LINKS[login.credential.role];
  return (
    <header class="header">
      <Logo />
      {links && (
        <nav aria-label="Pages">
          {links.map(([to, text, Icon, alsoOn]) => {
            const isCurrent = page === to || alsoOn.split(" ").includes(page);
            return (
              <a key={to} href={href(to)} aria-current={isCurrent ? "page" : undefined}>
                <Icon />
                <span>{text}</span>
              </a>
            );
          })}
        </nav>
      )}
      <div class="tools">
        {links && <Clock />}
        <Account login={login} />
      </div>
    </header>
  );
}

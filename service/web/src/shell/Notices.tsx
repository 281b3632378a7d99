// What holds on every page, along its foot: faults of this screen, shadow mode and what is overdue.

import { BellOff, X } from "lucide-preact";
import type { Login } from "../api/types";
import { OverdueNotice } from "../bed/OverdueNotice";
import { ScoreDialog } from "../bed/Scoring";
import { mayScreenSleep } from "../device/awake";
import { canSound, testSound } from "../device/sound";
import { live, tell } from "../live/connection";
import { shadowWords } from "../live/shadow";
import { serverNow } from "../live/store";
import { renew } from "../session/session";
import { clock, duration, MINUTE } from "../time";
import { Button } from "../ui/Button";
import { say, toast } from "../ui/toast";

const WARN_OF_EXPIRY_MS = 15 * MINUTE;

function Toast() {
  const message = toast.value;
  return (
    <div class="toasts" role="status">
      {message && (
        <div class="toast" data-tone={message.isProblem ? "urgent" : undefined}>
          <p>
            {message.text}{" "}
            {message.link && (
              <a href={message.link.to} onClickCapture={() => say(null)}>
                {message.link.text}
              </a>
            )}
          </p>
          <Button kind="quiet" label="Close this message" onPress={() => say(null)}>
            <X />
          </Button>
        </div>
      )}
    </div>
  );
}

function ShadowNotice() {
  const shadow = shadowWords(live.value.beds);
  if (!shadow) return null;
  return (
    <div class="notice standing-notice" data-tone="shadow" role="status">
      <BellOff />
      <p>Shadow mode: {shadow}.</p>
    </div>
  );
}

export function Notices({ login }: { login: Login }) {
  const { databaseDown, madeUp, slept, contact } = live.value;
  const isCamera = login.credential.role === "camera";
  const left = Date.parse(login.expires_at ?? "") - serverNow(live.value);
  return (
    <footer class="notices">
      <Toast />
      <ScoreDialog />
      {!canSound.value && !isCamera && (
        <div class="notice" data-tone="urgent" role="alert">
          <p>Sound is off. The browser blocks it until this page is tapped.</p>
          <Button onPress={testSound}>Turn sound on</Button>
        </div>
      )}
      {left < WARN_OF_EXPIRY_MS && (
        <div class="notice" data-tone="urgent">
          <p>Your login ends in {duration(left)}. This screen then shows no alarms.</p>
          <Button onPress={renew}>Stay logged in</Button>
        </div>
      )}
      {slept && (
        <div class="notice" data-tone="technical" role="alert">
          <p>
            This page was asleep from {clock(slept.from)} to {clock(slept.until)}, and could not
            sound. Keep it in front, with the screen on.
          </p>
          <Button onPress={() => tell({ type: "sleep noted", at: Date.now() })}>Understood</Button>
        </div>
      )}
      {databaseDown && contact === "live" && (
        <p class="notice" data-tone="technical" role="alert">
          The database is down. Alarms still show and can be answered, but nothing else can be
          entered yet.
        </p>
      )}
      <OverdueNotice />
      <ShadowNotice />
      {mayScreenSleep.value && (
        <p class="notice slim">
          This screen may go to sleep. Turn that off in the device's settings.
        </p>
      )}
      {madeUp && (
        <p class="notice slim">
          Demo: these patients are rendered, and their night's history is made up.
        </p>
      )}
    </footer>
  );
}

// The login form. It sounds if a login has ended by itself, since no bed is being shown.

import { useEffect } from "preact/hooks";
import { onEachBeat } from "../device/beat";
import { sound } from "../device/sound";
import { TONES } from "../device/tones";
import { Logo } from "../shell/Logo";
import { useDraft } from "../ui/draft";
import { Check, Form, Input } from "../ui/Form";
import { type Access, logIn } from "./session";

const WHY = {
  never: null,
  left: null,
  ended: "This login has ended. No bed is being shown or watched here until someone logs in.",
  "bad link": "The token in that link is not accepted.",
};

function soundUntilNoticed(): () => void {
  const stop = onEachBeat(() => sound({ tone: TONES.blind, reasons: ["logged out"] }));
  for (const use of ["pointerdown", "keydown"]) addEventListener(use, stop, { once: true });
  return stop;
}

export function LoginPage({ why }: Extract<Access, { state: "out" }>) {
  const draft = useDraft(null, { token: "", unattended: "" });
  useEffect(() => {
    document.title = why === "ended" ? "LOGGED OUT · Painwatch" : "Painwatch";
    return why === "ended" ? soundUntilNoticed() : undefined;
  }, [why]);
  return (
    <main class="alone">
      <div class="panel">
        <Logo />
        <h1>Log in</h1>
        {WHY[why] && (
          <p class="notice" data-tone="urgent" role="alert">
            {WHY[why]}
          </p>
        )}
        <Form
          draft={draft}
          action="Log in"
          onSubmit={({ token, unattended }) => logIn(token.trim(), Boolean(unattended))}
        >
          <Input name="token" label="Token" type="password" hint="An admin gives you yours." />
          <Check name="unattended" label="This is a ward screen: keep it logged in" />
        </Form>
        <p class="soft">Supports a nurse's own assessment. Not a certified medical device.</p>
      </div>
    </main>
  );
}

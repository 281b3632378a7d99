// Shows a token or a secret the one time that it can be shown, until it is said to be saved.

import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";

interface Shown {
  title: string;
  secret: string;
  use: string;
  link?: string;
}

export const newSecret = signal<Shown | null>(null);

function Copyable({ label, text }: { label: string; text: string }) {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }
  return (
    <div class="field">
      <strong>{label}</strong>
      <div class="control">
        <code>{text}</code>
        {navigator.clipboard && (
          <Button label={`Copy the ${label.toLowerCase()}`} onPress={copy}>
            {isCopied ? "Copied" : "Copy"}
          </Button>
        )}
      </div>
    </div>
  );
}

function SecretDialog({ title, secret, use, link }: Shown) {
  useEffect(() => {
    const askFirst = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", askFirst);
    return () => removeEventListener("beforeunload", askFirst);
  }, []);
  const close = () => {
    newSecret.value = null;
  };
  return (
    <Dialog title={title}>
      <div class="stack" tabIndex={-1} autofocus>
        <p>
          {use} <strong>It is shown only this once.</strong>
        </p>
        <Copyable label={link ? "Token" : "Secret"} text={secret} />
        {link && <Copyable label="Login link" text={link} />}
        <div class="row">
          <Button kind="main" onPress={close}>
            I have saved it
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

export function Secret() {
  return newSecret.value && <SecretDialog {...newSecret.value} />;
}

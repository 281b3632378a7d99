// Dialogs, which leave the alarm bar in view.

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./Button";
import { useDraft } from "./draft";
import { Form } from "./Form";

interface DialogProps {
  title: string;
  /** Without it, Escape does not close the dialog. */
  onClose?: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  const closed = () => {
    if (onClose) onClose();
    else if (dialog.current?.isConnected) dialog.current.showModal();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={closed}>
      <h2 id={titleId}>{title}</h2>
      {children}
    </dialog>
  );
}

interface OpenerProps {
  text: ComponentChildren;
  title: string;
  label?: string;
  kind?: "main" | "plain" | "quiet";
  children: (close: () => void) => ComponentChildren;
}

/** A button that opens a dialog. */
export function Opener({ text, title, label, kind, children }: OpenerProps) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button kind={kind} label={label} onPress={() => setOpen(true)}>
        {text}
      </Button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface ConfirmProps extends Omit<OpenerProps, "children"> {
  action: string;
  onConfirm: () => Promise<unknown>;
  isDanger?: boolean;
  children: ComponentChildren;
}

/** A button that says what will happen, and to whom, before it does it. */
export function Confirm({ action, onConfirm, isDanger, children, ...opener }: ConfirmProps) {
  const nothing = useDraft(null, {});
  return (
    <Opener {...opener}>
      {(close) => (
        <Form
          draft={nothing}
          action={action}
          isDanger={isDanger}
          onSubmit={onConfirm}
          onDone={close}
        >
          {/* It takes the focus, so that a held Enter confirms nothing. */}
          <div class="stack" tabIndex={-1} autofocus>
            {children}
          </div>
        </Form>
      )}
    </Opener>
  );
}

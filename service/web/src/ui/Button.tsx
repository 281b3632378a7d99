// A button that does its work once, however it is pressed.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { asProblem } from "../api/problems";
import { say } from "./toast";

const SETTLE_MS = 800;

interface Props {
  onPress: () => unknown;
  kind?: "main" | "plain" | "quiet" | "danger";
  /** Said to a screen reader, where the text alone would not tell one button from another. */
  label?: string;
  disabled?: boolean;
  /** Whether a quick second press counts too. */
  repeats?: boolean;
  children: ComponentChildren;
}

/** The second click of a double one was meant for what was there before. */
export const isSecondClick = (event: MouseEvent) => event.detail > 1;

/** False for a moment after `target` changes, so that a finger on its way hits nothing new. */
export function useSettled(target: string, afterMs = SETTLE_MS): boolean {
  const [settled, setSettled] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(target), afterMs);
    return () => clearTimeout(timer);
  }, [target]);
  return settled === target;
}

export function Button({ onPress, kind = "plain", label, disabled, repeats, children }: Props) {
  const working = useRef(false);
  const [isWorking, setWorking] = useState(false);

  async function press(event: MouseEvent): Promise<void> {
    if (disabled || working.current || (isSecondClick(event) && !repeats)) return;
    working.current = true;
    setWorking(true);
    try {
      await onPress();
    } catch (failure) {
      say({ text: asProblem(failure).message, isProblem: true });
    }
    working.current = false;
    setWorking(false);
  }

  return (
    <button
      type="button"
      class={`button ${kind}`}
      aria-label={label}
      aria-disabled={disabled || isWorking}
      onClick={press}
    >
      {children}
    </button>
  );
}

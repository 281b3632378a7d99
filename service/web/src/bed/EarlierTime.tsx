// The optional time of an entry that is made after the fact.

import type { RefObject } from "preact";
import { useId } from "preact/hooks";
import { Problem } from "../api/problems";
import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { iso } from "../time";
import { lastTimeAt } from "./charting";

type Field = RefObject<HTMLInputElement | null>;

/** Returns the time in the field, or null for now. A half-typed one must not pass for now. */
export function timeIn({ current: input }: Field): string | null {
  if (input?.validity.badInput) throw new Problem("Complete the time, or clear it.", "time");
  if (!input?.value) return null;
  return iso(lastTimeAt(input.value, serverNow(live.peek())));
}

export function EarlierTime({ field }: { field: Field }) {
  const id = useId();
  return (
    <div class="field" data-type="time">
      <label for={id}>Earlier time</label>
      <div class="control">
        <input ref={field} id={id} name="time" type="time" aria-describedby={`${id}-hint`} />
        <span id={`${id}-hint`} class="soft">
          Empty means now
        </span>
      </div>
    </div>
  );
}

// What has been typed into a form. Untouched fields follow the saved values, and are never sent.

import { useState } from "preact/hooks";

export type Values<Name extends string = string> = Record<Name, string>;

/** For each touched field, what was typed and which saved value it was typed over. */
type Edits = Record<string, { typed: string; over: string }>;

export interface Draft<Name extends string = string> {
  values: Values<Name>;
  saved: Values<Name>;
  changed: Name[];
  /** The changed fields that someone else has changed too. */
  overtaken: Name[];
  set(name: Name, value: string): void;
  clear(): void;
}

/** Lays edits over the saved values. */
export function overlay<Name extends string>(saved: Values<Name>, edits: Edits) {
  const names = Object.keys(saved) as Name[];
  const changed = names.filter((name) => edits[name] && edits[name].typed !== saved[name]);
  const values = { ...saved };
  for (const name of changed) values[name] = edits[name]?.typed ?? "";
  const overtaken = changed.filter((name) => edits[name]?.over !== saved[name]);
  return { values, saved, changed, overtaken };
}

/** With a `key`, the draft outlasts a reload or a visit to another page. */
export function useDraft<Name extends string>(
  key: string | null,
  saved: Values<Name>,
): Draft<Name> {
  const [edits, setEdits] = useState<Edits>(() =>
    JSON.parse((key && sessionStorage.getItem(`draft ${key}`)) || "{}"),
  );

  function set(name: Name, typed: string): void {
    setEdits(({ [name]: earlier, ...others }) => {
      const edit = { typed, over: earlier?.over ?? saved[name] };
      const next: Edits = typed === saved[name] ? others : { ...others, [name]: edit };
      if (key) sessionStorage.setItem(`draft ${key}`, JSON.stringify(next));
      return next;
    });
  }

  function clear(): void {
    if (key) sessionStorage.removeItem(`draft ${key}`);
    setEdits({});
  }

  return { ...overlay(saved, edits), set, clear };
}

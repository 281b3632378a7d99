// Forms and their fields. A form is sent once, and keeps what was typed until that has worked.

import { type ComponentChildren, createContext } from "preact";
import { useContext, useId, useRef, useState } from "preact/hooks";
import { asProblem, type Problem } from "../api/problems";
import { Button, isSecondClick } from "./Button";
import type { Draft, Values } from "./draft";

const FormState = createContext<{ draft: Draft; problem: Problem | null } | null>(null);

interface FormProps<Name extends string> {
  draft: Draft<Name>;
  action: string;
  onSubmit: (values: Values<Name>) => Promise<unknown>;
  /** Called when it has been sent, or given up. */
  onDone?: () => void;
  /** Whether there is nothing to send until something is changed. */
  needsChange?: boolean;
  isDanger?: boolean;
  children?: ComponentChildren;
}

export function Form<Name extends string>(props: FormProps<Name>) {
  const { draft, onDone } = props;
  const sending = useRef(false);
  const [isSending, setSending] = useState(false);
  const [problem, setProblem] = useState<Problem | null>(null);
  const isIdle = Boolean(props.needsChange) && draft.changed.length === 0;

  function finish(): void {
    draft.clear();
    setProblem(null);
    onDone?.();
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (sending.current || isIdle) return;
    const form = event.currentTarget as HTMLFormElement;
    sending.current = true;
    setSending(true);
    try {
      await props.onSubmit(draft.values);
      finish();
    } catch (failure) {
      const found = asProblem(failure);
      setProblem(found);
      form.querySelector<HTMLElement>(`[name="${CSS.escape(found.field ?? "")}"]`)?.focus();
    }
    sending.current = false;
    setSending(false);
  }

  const isOfAField = problem?.field && problem.field in draft.values;
  return (
    <form class="form" noValidate onSubmit={submit}>
      <FormState.Provider value={{ draft: draft as Draft, problem }}>
        {props.children}
      </FormState.Provider>
      {problem && !isOfAField && (
        <p class="problem" role="alert">
          {problem.message}
        </p>
      )}
      <div class="row">
        <button
          type="submit"
          class={`button ${props.isDanger ? "danger" : "main"}`}
          aria-disabled={isSending || isIdle}
          onClick={(event) => isSecondClick(event) && event.preventDefault()}
        >
          {props.action}
        </button>
        {onDone && <Button onPress={finish}>Cancel</Button>}
        {props.needsChange && !isIdle && !onDone && <Button onPress={finish}>Undo changes</Button>}
      </div>
    </form>
  );
}

interface FieldProps {
  name: string;
  label: string;
  hint?: string;
}

function useField({ name, hint }: FieldProps, inWords = (value: string) => value) {
  const state = useContext(FormState);
  if (!state) throw new Error("A field must be inside a form");
  const { draft, problem } = state;
  const id = useId();
  const wrong = problem?.field === name ? problem.message : null;
  const notes = (
    <div id={`${id}-notes`} class="notes">
      {hint && <p class="soft">{hint}</p>}
      {draft.overtaken.includes(name) && (
        <p class="problem" role="status">
          Someone else has changed this to {inWords(draft.saved[name] ?? "") || "nothing"}{" "}
          meanwhile.
        </p>
      )}
      {wrong && (
        <p class="problem" role="alert">
          {wrong}
        </p>
      )}
    </div>
  );
  const value = draft.values[name] ?? "";
  const set = (typed: string) => draft.set(name, typed);
  const attributes = {
    id,
    name,
    value,
    "aria-invalid": Boolean(wrong),
    "aria-describedby": `${id}-notes`,
    onInput: (event: Event) => set((event.currentTarget as HTMLInputElement).value),
  };
  return { id, value, set, attributes, notes };
}

interface InputProps extends FieldProps {
  type?: "text" | "password" | "number" | "date" | "lines";
  unit?: string;
  maxLength?: number;
}

export function Input(props: InputProps) {
  const { type = "text", maxLength } = props;
  const { id, attributes, notes } = useField(props);
  return (
    <div class="field" data-type={type}>
      <label for={id}>{props.label}</label>
      <div class="control">
        {type === "lines" && <textarea {...attributes} rows={3} maxLength={maxLength} />}
        {type === "password" && <input {...attributes} type="password" autocomplete="off" />}
        {type === "number" && <input {...attributes} inputMode="decimal" autocomplete="off" />}
        {type === "date" && <input {...attributes} type="date" />}
        {type === "text" && <input {...attributes} maxLength={maxLength} autocomplete="off" />}
        {props.unit && <span class="soft">{props.unit}</span>}
      </div>
      {notes}
    </div>
  );
}

/** Each choice's value and its words. */
export type Choices = (readonly [string, string])[];

export function Select(props: FieldProps & { choices: Choices }) {
  const words = (value: string) => props.choices.find(([each]) => each === value)?.[1] ?? value;
  const { id, attributes, notes } = useField(props, words);
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <select {...attributes}>
        {props.choices.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
      {notes}
    </div>
  );
}

/** Its value is "yes" or empty. */
export function Check(props: FieldProps) {
  const { value, set, attributes, notes } = useField(props, (text) => (text ? "on" : "off"));
  return (
    <div>
      <label class="check">
        <input
          type="checkbox"
          checked={Boolean(value)}
          aria-describedby={attributes["aria-describedby"]}
          onChange={() => set(value ? "" : "yes")}
        />
        {props.label}
      </label>
      {notes}
    </div>
  );
}

/** No name has a slash, so a list of names is kept as one text. */
export const packed = (names: string[] | null) => (names ?? []).toSorted().join("/");
export const unpacked = (text: string) => (text ? text.split("/") : null);

/** Any number of names from a list. Its value is `packed`. */
export function CheckList(props: FieldProps & { choices: Choices }) {
  const { value, set, notes } = useField(props, (text) => text.replaceAll("/", ", "));
  const chosen = unpacked(value) ?? [];
  const unlisted = chosen.filter((name) => props.choices.every(([each]) => each !== name));
  const toggled = (name: string) =>
    chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name];
  return (
    <fieldset class="field">
      <legend>{props.label}</legend>
      <div class="checks">
        {[...props.choices, ...unlisted.map((name) => [name, name] as const)].map(
          ([name, text]) => (
            <label key={name} class="check">
              <input
                type="checkbox"
                checked={chosen.includes(name)}
                onChange={() => set(packed(toggled(name)))}
              />
              {text}
            </label>
          ),
        )}
      </div>
      {notes}
    </fieldset>
  );
}

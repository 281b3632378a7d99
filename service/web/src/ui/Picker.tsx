// A list to choose from outside a form, whose choice holds at once.

import { useId } from "preact/hooks";
import type { Choices } from "./Form";

interface Props {
  label: string;
  choices: Choices;
  value: string;
  onChange: (value: string) => void;
}

export function Picker({ label, choices, value, onChange }: Props) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onInput={(event) => onChange(event.currentTarget.value)}>
        {choices.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

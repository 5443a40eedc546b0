// Labelled form controls.

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface SelectProps<T> {
  label: string;
  choices: readonly (readonly [value: T, text: string])[];
  value: T;
  onChange: (value: T) => void;
}

export function Select<T>({ label, choices, value, onChange }: SelectProps<T>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={choices.findIndex(([choice]) => choice === value)}
        onChange={(event) => {
          const choice = choices[event.currentTarget.selectedIndex];
          if (choice) onChange(choice[0]);
        }}
      >
        {choices.map(([, text], index) => (
          <option key={text} value={index}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

interface ChoiceProps {
  label: string;
  hint?: string;
  /** Makes it a radio button of this group, instead of a check box. */
  group?: string;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

export function Choice({ label, hint, group, checked, disabled, onChange }: ChoiceProps) {
  const state = { checked, disabled, onChange: () => onChange(!checked) };
  return (
    <label class="choice">
      {group ? <input type="radio" name={group} {...state} /> : <input type="checkbox" {...state} />}
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

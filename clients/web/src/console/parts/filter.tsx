// A choice that narrows a list, and lives in the address.

import { Select } from "../../ui/fields";
import { param, setParam } from "../route";

/** The empty value is the choice that narrows nothing. */
export function Filter(props: { name: string; label: string; choices: (readonly [value: string, text: string])[] }) {
  const { name, label } = props;
  const value = param(name);
  // An address may name a choice that has gone, such as a game.
  const choices = props.choices.some(([one]) => one === value)
    ? props.choices
    : [...props.choices, [value, value] as const];
  return <Select label={label} choices={choices} value={value} onChange={(to) => setParam(name, to)} />;
}

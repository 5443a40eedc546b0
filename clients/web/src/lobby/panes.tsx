// Which pane of the account's dialog is open, and the fields that its forms share.

import { signal } from "@preact/signals";
import { Field } from "../ui/fields";

export type Pane = "signIn" | "create" | "profile" | "rename" | "password" | "remove";

export const pane = signal<Pane | undefined>(undefined);
export const closePane = () => void (pane.value = undefined);

export function Open({ to, class: className, text }: { to: Pane; class?: string; text: string }) {
  return (
    <button type="button" class={className} onClick={() => (pane.value = to)}>
      <bdi>{text}</bdi>
    </button>
  );
}

export function Password({ label = "Password" }: { label?: string }) {
  return (
    <Field label={label}>
      <input name="password" type="password" required autocomplete="current-password" />
    </Field>
  );
}

export function NewPassword({ label }: { label: string }) {
  return (
    <Field label={`${label}, of 8 characters or more`}>
      <input name="newPassword" type="password" required minLength={8} autocomplete="new-password" />
    </Field>
  );
}

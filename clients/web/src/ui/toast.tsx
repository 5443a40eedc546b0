// Short messages that go away by themselves.

import { signal } from "@preact/signals";
import { explain } from "./explain";

const SHOWN_MS = 7000;
const toast = signal<{ text: string; bad: boolean } | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

export function tell(text: string, bad = false): void {
  toast.value = { text, bad };
  clearTimeout(timer);
  timer = setTimeout(() => (toast.value = undefined), SHOWN_MS);
}

export function complain(error: unknown): void {
  tell(explain(error), true);
}

export function Toasts() {
  const shown = toast.value;
  return (
    <div class="toasts" role="alert">
      {shown && <p class={shown.bad ? "toast bad" : "toast"}>{shown.text}</p>}
    </div>
  );
}

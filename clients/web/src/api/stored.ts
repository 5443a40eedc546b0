// State that outlives a reload and is shared by the browser's tabs.

import { type Signal, signal } from "@preact/signals";

/** A signal kept in local storage. Where the browser forbids storage, it lasts as long as the page. */
export function stored<T>(name: string, fallback: T): Signal<T> {
  const key = `parlor.${name}`;
  const read = (): T => {
    try {
      return (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? fallback;
    } catch {
      return fallback;
    }
  };
  const state = signal(read());
  let saved = state.peek();
  state.subscribe((value) => {
    if (value === saved) return;
    saved = value;
    try {
      localStorage.setItem(key, JSON.stringify(value ?? null));
    } catch {
      // The signal still holds the value.
    }
  });
  addEventListener("storage", (event) => {
    if (event.key === key || event.key === null) state.value = saved = read();
  });
  return state;
}

// The secret of the admin key. It is kept in session storage, which ends with the tab, and nowhere else.

import { signal } from "@preact/signals";

const ITEM = "parlor.admin-key";

function read(): string | undefined {
  try {
    return sessionStorage.getItem(ITEM) ?? undefined;
  } catch {
    return undefined;
  }
}

export const secret = signal(read());

secret.subscribe((value) => {
  try {
    if (value) sessionStorage.setItem(ITEM, value);
    else sessionStorage.removeItem(ITEM);
  } catch {
    // Where the browser forbids storage, the key lasts until a reload.
  }
});

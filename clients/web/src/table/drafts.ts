// Moves that take long to make, kept across a reload.

import type { Match } from "parlor-client";
import { stored } from "../api/stored";
import type { SavedDraft } from "../games/game";

const KEPT_DRAFTS = 20;
const drafts = stored<{ key: string; draft: unknown }[]>("drafts", []);

export function draftOf({ id, yourSeat }: Match): SavedDraft {
  const key = `${id} ${String(yourSeat)}`;
  return {
    read: () => drafts.peek().find((one) => one.key === key)?.draft,
    save(draft) {
      const others = drafts.peek().filter((one) => one.key !== key);
      drafts.value = draft === undefined ? others : [{ key, draft }, ...others].slice(0, KEPT_DRAFTS);
    },
  };
}

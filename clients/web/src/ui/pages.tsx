// A listing that the server hands out in pages.

import { useEffect, useState } from "preact/hooks";
import { explain } from "../api/refusal";
import { retrying } from "../api/retry";

type FetchPage<T> = (pageToken: string) => Promise<[items: T[], nextPageToken: string]>;

export interface Pages<T> {
  /** Undefined until the first page is in. */
  items?: T[];
  problem?: string;
  /** Set while there is more to show. */
  more?: () => void;
}

/** Reads the first `step` items or so, and reads them again when `inputs` change. */
export function usePages<T>(fetchPage: FetchPage<T>, step: number, inputs: unknown[]): Pages<T> {
  const [wanted, setWanted] = useState(step);
  const [pages, setPages] = useState<Pages<T>>({});
  useEffect(() => {
    let current = true;
    const read = async (): Promise<Pages<T>> => {
      const items: T[] = [];
      let token = "";
      // A page may be short, or empty, without being the last.
      do {
        const [page, next] = await retrying(() => fetchPage(token));
        items.push(...page);
        token = next;
      } while (token && items.length < wanted && current);
      return { items, more: token ? () => setWanted(items.length + step) : undefined };
    };
    read().then(
      (fresh) => current && setPages(fresh),
      (error: unknown) => current && setPages((old) => ({ ...old, problem: explain(error) })),
    );
    return () => void (current = false);
  }, [wanted, ...inputs]);
  return pages;
}

/** What goes under a listing: that it is loading, empty or broken, or a button for more. */
export function PagesEnd({ pages, empty }: { pages: Pages<unknown>; empty: string }) {
  if (pages.problem) return <p class="problem">{pages.problem}</p>;
  if (!pages.items?.length) return <p class="empty">{pages.items ? empty : "Loading…"}</p>;
  return pages.more ? (
    <button type="button" class="quiet" onClick={pages.more}>
      Show more
    </button>
  ) : null;
}

// A listing that the server hands out in pages.

import { refusedFor } from "parlor-client";
import { useEffect, useState } from "preact/hooks";
import { explain } from "./explain";

type FetchPage<T> = (pageToken: string) => Promise<[items: T[], nextPageToken: string]>;

export interface Pages<T> {
  /** Undefined until the first page is in. */
  items?: T[];
  problem?: string;
  /** Set while there is more to show. */
  more?: () => void;
}

/**
 * Reads the first `step` items, and reads them again when `inputs` change. `fetchPage` may leave items out, and
 * `mostCalls` then bounds the search for each step.
 */
export function usePages<T>(fetchPage: FetchPage<T>, step: number, inputs: unknown[], mostCalls = Infinity): Pages<T> {
  const [steps, setSteps] = useState(1);
  const [pages, setPages] = useState<Pages<T>>({});
  useEffect(() => {
    let current = true;
    const read = async (): Promise<Pages<T>> => {
      const items: T[] = [];
      const wanted = step * steps;
      let [token, calls] = ["", 0];
      // A page may be short, or empty, without being the last.
      do {
        const [page, next] = await fetchPage(token);
        items.push(...page);
        token = next;
      } while (token && items.length < wanted && ++calls < mostCalls * steps && current);
      const more = token || items.length > wanted ? () => setSteps(steps + 1) : undefined;
      return { items: items.slice(0, wanted), more };
    };
    const fail = (error: unknown) => {
      // The end of the session redraws the screen.
      if (current && !refusedFor(error, "TOKEN_INVALID")) setPages((old) => ({ ...old, problem: explain(error) }));
    };
    read().then((fresh) => current && setPages(fresh), fail);
    return () => void (current = false);
  }, [steps, ...inputs]);
  return pages;
}

/** What goes under a listing: that it is loading, empty or broken, or a button for more. */
export function PagesEnd({ pages, empty }: { pages: Pages<unknown>; empty: string }) {
  if (pages.problem) return <p class="problem">{pages.problem}</p>;
  if (!pages.items) return <p class="empty">Loading…</p>;
  if (!pages.more) return pages.items.length > 0 ? null : <p class="empty">{empty}</p>;
  return (
    <>
      {pages.items.length === 0 && <p class="empty">None among the newest.</p>}
      <button type="button" class="quiet" onClick={pages.more}>
        Show more
      </button>
    </>
  );
}

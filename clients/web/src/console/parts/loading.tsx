// Reads what a screen shows, and stands in for it until then.

import { useEffect, useRef, useState } from "preact/hooks";
import { explain } from "../../ui/explain";
import { Action } from "../../ui/action";
import { Text } from "./text";
import { Title } from "./title";

export interface Loading<T> {
  value?: T;
  /** Why the first reading failed. */
  problem?: string;
  /** Reads again, perhaps in another way. If that throws, the old value stays. */
  reload: (read?: () => Promise<T>) => Promise<void>;
}

export function useLoaded<T>(read: () => Promise<T>): Loading<T> {
  const [state, setState] = useState<{ value?: T; problem?: string }>({});
  const readings = useRef(0);
  const reload = async (readAgain = read) => {
    const reading = ++readings.current;
    const value = await readAgain();
    if (reading === readings.current) setState({ value });
  };
  useEffect(() => {
    reload().catch((error: unknown) => setState({ problem: explain(error) }));
  }, []);
  return { ...state, reload };
}

export function Pending<T>({ loading, failure }: { loading: Loading<T>; failure: string }) {
  if (!loading.problem) return <p class="empty">Loading…</p>;
  return (
    <section class="card narrow stack">
      <Title text={failure} />
      <p role="alert">
        <Text text={loading.problem} />
      </p>
      <div class="row end">
        <Action run={() => loading.reload()}>Try again</Action>
        <a class="button primary" href="#/">
          Back to the overview
        </a>
      </div>
    </section>
  );
}

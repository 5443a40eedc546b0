// Buttons and forms that call the server. Each takes one call at a time, and shows why it failed.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { explain } from "./explain";
import { complain } from "./toast";

function useAction(onError: (error: unknown) => void) {
  const [busy, setBusy] = useState(false);
  const start = (action: () => Promise<unknown>) => {
    if (busy) return;
    setBusy(true);
    action()
      .catch(onError)
      .finally(() => setBusy(false));
  };
  return [busy, start] as const;
}

interface ActionProps {
  run: () => Promise<unknown>;
  class?: string;
  /** For screen readers, where the text alone would not say what the button acts on. */
  label?: string;
  children: ComponentChildren;
}

export function Action({ run, class: className, label, children }: ActionProps) {
  const [busy, start] = useAction(complain);
  return (
    <button type="button" class={className} aria-label={label} aria-busy={busy} onClick={() => start(run)}>
      {children}
    </button>
  );
}

/** Gets a reader of the form's fields by name. */
export type Submit = (field: (name: string) => string) => Promise<unknown>;

interface FormProps {
  submit: Submit;
  class?: string;
  children: ComponentChildren;
}

export function Form({ submit, class: className = "stack", children }: FormProps) {
  const [problem, setProblem] = useState("");
  const [busy, start] = useAction((error) => setProblem(explain(error)));
  return (
    <form
      class={className}
      aria-busy={busy}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget, event.submitter);
        setProblem("");
        start(() => submit((name) => (data.get(name) as string | null) ?? ""));
      }}
    >
      {children}
      {problem && (
        <p class="problem" role="alert" ref={(line) => line?.scrollIntoView({ block: "nearest" })}>
          {problem}
        </p>
      )}
    </form>
  );
}

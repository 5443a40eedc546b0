// Modal dialogs, each open for as long as it is rendered.

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Form, type Submit } from "./action";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog(props: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    // The browser hands the focus back when a dialog is closed, but not when it is removed.
    return () => queueMicrotask(() => opener?.focus({ preventScroll: true }));
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={props.onClose}>
      <h2 id={titleId}>{props.title}</h2>
      {props.children}
      <button type="button" class="close quiet" aria-label="Close" onClick={() => dialog.current?.close()}>
        ×
      </button>
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  /** The text of the button that does it. */
  verb: string;
  cancel?: string;
  danger?: boolean;
  submit: Submit;
}

/** Asks before a call, and closes once that has succeeded. */
export function FormDialog({ title, verb, cancel = "Cancel", danger, submit, onClose, children }: FormDialogProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form submit={(field) => submit(field).then(onClose)}>
        {children}
        <div class="row end">
          <button type="button" onClick={onClose}>
            {cancel}
          </button>
          <button class={danger ? "danger" : "primary"}>{verb}</button>
        </div>
      </Form>
    </Dialog>
  );
}

interface OpenerProps {
  text: string;
  class?: string;
  /** For screen readers, where the text alone would not say what the dialog is about. */
  label?: string;
  dialog: (close: () => void) => ComponentChildren;
}

/** A button that opens a dialog, afresh each time. */
export function Opener({ text, class: className, label, dialog }: OpenerProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={className} aria-label={label} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {text}
      </button>
      {open && dialog(() => setOpen(false))}
    </>
  );
}

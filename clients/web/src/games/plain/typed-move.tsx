// A field for a move that the list does not offer, such as a bid or a word.

import { useId, useMemo, useState } from "preact/hooks";
import type { Move } from "parlor-client";
import { Form } from "../../ui/action";
import { jsonMove, jsonOf } from "./json";
import { typedMove } from "./typing";
import { cut } from "./words";

const UNFINISHED = "That is not whole JSON: check its brackets and quotes.";

interface TypedMoveProps {
  listed: Move[];
  disabled: boolean;
  send: (move: Move) => Promise<void>;
}

export function TypedMove({ listed, disabled, send }: TypedMoveProps) {
  const [text, setText] = useState("");
  const hintId = useId();
  const examples = useMemo(() => listed.map((move) => jsonOf(move) ?? null), [listed]);
  const typed = text.trim();
  const json = typed && typedMove(typed, examples);
  const submit = async () => {
    if (!json) throw new Error(typed ? UNFINISHED : "Type a move first.");
    await send(jsonMove(json));
    setText("");
  };
  const example = examples.length > 0 ? `, such as ${cut(JSON.stringify(examples.at(-1)), 60)}` : "";
  return (
    <Form class="controls typed-move" submit={submit}>
      <input
        aria-label="Your own move"
        data-next
        aria-describedby={hintId}
        placeholder="Or type a move"
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button class="primary" disabled={disabled}>
        Send
      </button>
      <small id={hintId}>{json && !disabled ? `Sends ${cut(json, 120)}` : `A word, a number or JSON${example}`}</small>
    </Form>
  );
}

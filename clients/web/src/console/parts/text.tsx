// Text that someone else wrote, and ids.

import { matchAddress, playerAddress } from "../route";

/** Controls, but for line breaks and tabs; and those that could turn the text around them. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

function spellOut(character: string): string {
  return `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** Shows it as it is, apart from its neighbours. */
export function Text({ text }: { text: string }) {
  return <bdi class="text">{text.replace(INVISIBLE, spellOut)}</bdi>;
}

/** One click selects all of it. */
export function Id({ id }: { id: string }) {
  return (
    <code class="id">
      <Text text={id} />
    </code>
  );
}

/** Goes by the player's id where no name is known. */
export function PlayerLink({ id, name }: { id: string; name?: string }) {
  return <a href={playerAddress(id)}>{name ? <Text text={name} /> : <code>{id}</code>}</a>;
}

export function MatchLink({ id }: { id: string }) {
  return (
    <a href={matchAddress(id)}>
      <code>{id}</code>
    </a>
  );
}

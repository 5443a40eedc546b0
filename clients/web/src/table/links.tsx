// The links that a player can pass on: to take a seat, and to watch.

import type { Match } from "parlor-client";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { matches } from "../api/clients";
import { linkTo } from "../route";
import { Action } from "../ui/action";
import { Field } from "../ui/fields";
import { complain, tell } from "../ui/toast";

/** A player who sat down while watching has the events since, and those carry no codes. */
function useCodes(match: Match): Match | undefined {
  const [read, setRead] = useState<Match | undefined>(undefined);
  useEffect(() => {
    if (!match.inviteCode) matches.getMatch({ matchId: match.id }).then((answer) => setRead(answer.match), complain);
  }, []);
  return match.inviteCode ? match : read;
}

export function InviteLink({ match }: { match: Match }) {
  const code = useCodes(match)?.inviteCode;
  return (
    code && (
      <Link label="Invite link" address={linkTo("match", match.id, code)}>
        Or pass on the code <code>{code}</code>
      </Link>
    )
  );
}

export function WatchLink({ match }: { match: Match }) {
  const code = useCodes(match)?.watchCode;
  return (
    code && (
      <Link label="Watch link" address={`${linkTo("match", match.id, code)}&watch`}>
        Whoever has it can watch, but it gives no seat and shows no chat.
      </Link>
    )
  );
}

function Link({ label, address, children }: { label: string; address: string; children: ComponentChildren }) {
  const field = useRef<HTMLInputElement>(null);
  const link = new URL(address, location.href).href;
  const copy = async () => {
    field.current?.select();
    // Pages on plain HTTP have no clipboard.
    if (isSecureContext) await navigator.clipboard.writeText(link);
    tell(isSecureContext ? "The link is copied." : "The link is selected: copy it from there.");
  };
  return (
    <div>
      <div class="row">
        <Field label={label}>
          <input ref={field} readOnly value={link} onFocus={(event) => event.currentTarget.select()} />
        </Field>
        <Action run={copy}>Copy</Action>
      </div>
      <small>{children}</small>
    </div>
  );
}

// A table's chat, for those who are seated.

import type { ChatMessage, Match } from "parlor-client";
import { useEffect, useRef, useState } from "preact/hooks";
import { matches } from "../api/clients";
import { changed, changes } from "../api/notices";
import { Form } from "../ui/action";
import { explain } from "../ui/explain";
import { seatName } from "../ui/seat";
import { tell } from "../ui/toast";

const KEPT_MESSAGES = 500;

/** A notice only says that there is something to read, so that nothing is missed in a break. */
function useChat(matchId: string): { messages?: ChatMessage[]; problem?: string } {
  const [chat, setChat] = useState<{ messages?: ChatMessage[]; problem?: string }>({});
  useEffect(() => {
    let current = true;
    const read = async () => {
      const messages = [...(chat.messages ?? [])];
      for (let more = true; more;) {
        const page = await matches.listChat({ matchId, afterNumber: messages.at(-1)?.number });
        messages.push(...page.messages);
        more = page.hasMore;
      }
      return { messages: messages.slice(-KEPT_MESSAGES) };
    };
    read().then(
      (fresh) => current && setChat(fresh),
      (error: unknown) => current && setChat({ ...chat, problem: explain(error) }),
    );
    return () => void (current = false);
  }, [changes.chat.value]);
  return chat;
}

export function Chat({ match }: { match: Match }) {
  const { messages, problem } = useChat(match.id);
  const [text, setText] = useState("");
  const log = useRef<HTMLDivElement>(null);
  // An author may have left since.
  const names = useRef(new Map<string, string>()).current;
  match.seats.forEach(({ playerId }, seat) => names.set(playerId, seatName(match.seats, seat)));
  const nameOf = ({ playerId }: ChatMessage) => names.get(playerId) ?? "Former player";

  const newest = messages?.at(-1);
  const known = useRef<number | undefined>(undefined);
  useEffect(() => {
    log.current?.scrollTo(0, log.current.scrollHeight);
    // On a phone, the chat is below the fold.
    const unseen = (log.current?.getBoundingClientRect().top ?? 0) > innerHeight;
    if (newest && unseen && newest.number > (known.current ?? Infinity)) tell(`${nameOf(newest)}: ${newest.text}`);
    known.current = messages && (newest?.number ?? 0);
  }, [newest?.number, Boolean(messages)]);

  const send = async () => {
    if (!text.trim()) return;
    await matches.sendChat({ matchId: match.id, text });
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    changed("chat");
  };
  const company = match.seats.some(({ playerId }, seat) => playerId && seat !== match.yourSeat);
  if (!company && !newest) return null;
  return (
    <section class="card chat">
      <h2>Chat</h2>
      <div ref={log} role="log" aria-label="Chat" tabIndex={0}>
        {messages?.map((message) => (
          <p key={message.number}>
            <bdi class="name">{nameOf(message)}</bdi> <bdi>{message.text}</bdi>
          </p>
        ))}
        {problem && <p class="problem">{problem}</p>}
      </div>
      <Form class="row" submit={send}>
        <input
          aria-label="Your message"
          placeholder="Say something"
          autocomplete="off"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button>Say</button>
      </Form>
    </section>
  );
}

// The frame around every screen.

import { useEffect } from "preact/hooks";
import { titleOf } from "./api/catalog";
import { ban } from "./api/clients";
import { notices } from "./api/notices";
import { accountsAllowed, mayPlay, refreshOffer } from "./api/offer";
import { playerId } from "./api/session";
import { AccountButton } from "./lobby/account";
import { Banned } from "./lobby/banned";
import { Friends } from "./lobby/friends";
import { Handover, handover } from "./lobby/handover";
import { History } from "./lobby/history";
import { Leaders } from "./lobby/leaders";
import { Lobby } from "./lobby/lobby";
import { Notices } from "./lobby/notices";
import { route } from "./route";
import { Replay } from "./table/replay";
import { Table } from "./table/table";
import { Toasts } from "./ui/toast";

const SECTIONS = Object.entries({ "": "Play", history: "History", friends: "Friends", leaders: "Leaders" });

export function App() {
  const { screen, ticket } = route.value;
  const turn = notices.value.find((notice) => notice.kind === "turn");
  const title = turn && "match" in turn ? `Your turn in ${titleOf(turn.match.gameId)} · Parlor` : "Parlor";
  useEffect(() => void (document.title = title), [title]);
  useEffect(() => {
    refreshOffer();
    scrollTo(0, 0);
    document.querySelector("main")?.focus({ preventScroll: true });
  }, [screen, ticket.matchId]);

  // One who cannot become a player here can only watch.
  const sections = mayPlay.value || accountsAllowed.value ? SECTIONS : SECTIONS.slice(0, 1);
  return (
    <>
      <header class="masthead">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width={30} height={30} />
          <span>Parlor</span>
        </a>
        <nav aria-label="Sections">
          {sections.map(([path, name]) => (
            <a key={path} href={`#/${path}`} aria-current={screen === path ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <AccountButton />
      </header>
      <main tabIndex={-1}>
        <Notices />
        <Screen />
      </main>
      <footer>
        <a href="licenses.txt">Licences</a>
      </footer>
      <Toasts />
    </>
  );
}

function Screen() {
  const { screen, ticket, watching, plain } = route.value;
  if (handover.value) return <Handover />;
  if (ban.value) return <Banned refusal={ban.value} />;
  // What a match shows depends on who looks, so a new player starts afresh.
  const key = `${ticket.matchId} ${ticket.inviteCode ?? ""} ${playerId.value ?? ""}`;
  switch (screen) {
    case "match":
      return <Table key={key} ticket={ticket} watching={watching} plain={plain} />;
    case "replay":
      return <Replay key={key} ticket={ticket} />;
    case "friends":
      return <Friends />;
    case "history":
      return <History />;
    case "leaders":
      return <Leaders />;
    default:
      return <Lobby />;
  }
}

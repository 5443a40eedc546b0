// The first screen: the games, and the tables that are open.

import { useEffect, useState } from "preact/hooks";
import { catalog } from "../api/catalog";
import { matches } from "../api/clients";
import { mayOpenTable, playersOpenTables, refreshOffer } from "../api/offer";
import { Access, BotLevel, type Game } from "parlor-client";
import { openTable, quickMatch } from "../api/seating";
import { uiFor } from "../games";
import { goToMatch, linkTo, parseRoute } from "../route";
import { Action, Form } from "../ui/action";
import { Field } from "../ui/fields";
import { useTicks } from "../ui/ticks";
import { counted } from "../ui/words";
import { Entrance } from "./entrance";
import { Listings } from "./listings";
import { NewGame } from "./new-game";

const REFRESH_MS = 8000;

export function Lobby() {
  const ticks = useTicks(REFRESH_MS);
  useEffect(() => {
    if (ticks > 0) refreshOffer();
  }, [ticks]);
  // An author comes back from saving a game's file.
  useEffect(() => {
    addEventListener("focus", refreshOffer);
    return () => removeEventListener("focus", refreshOffer);
  }, []);
  return (
    <>
      <section class="welcome">
        <div>
          <h1>Pull up a chair.</h1>
          <p>
            {playersOpenTables.value
              ? "Board games against friends, strangers and bots, with dice that you can check."
              : "Matches are arranged for you here. Yours show up below as they start."}
          </p>
        </div>
        <Entrance />
      </section>
      <ul class="shelf" aria-label="Games">
        {catalog.value.map((game) => (
          <GameCard key={game.id} game={game} />
        ))}
      </ul>
      <Listings>
        <InviteCode />
      </Listings>
    </>
  );
}

function GameCard({ game }: { game: Game }) {
  const [creating, setCreating] = useState(false);
  const { id: gameId, title, minSeats, maxSeats } = game;
  const { Cover, blurb } = uiFor(gameId);
  const alone = maxSeats === 1;
  const seatCount = alone ? 1 : Math.max(minSeats, 2);
  const playBots = () =>
    openTable(
      { gameId, seatCount, settings: { access: Access.INVITED, turnTimeout: {} } },
      Array<BotLevel>(seatCount - 1).fill(BotLevel.EASY),
    );
  return (
    <li class="card game" aria-label={title}>
      <Cover title={title} />
      <div class="about">
        <h2>{title}</h2>
        <small>{minSeats === maxSeats ? counted(minSeats, "player") : `${minSeats} to ${maxSeats} players`}</small>
        <p>{blurb}</p>
      </div>
      {mayOpenTable() && (
        <div class="ways">
          <Action class="primary" run={() => playBots().then(goToMatch)}>
            {alone ? "Play" : "Play a bot"}
          </Action>
          {!alone && <Action run={() => quickMatch({ gameId, seatCount }).then(goToMatch)}>Quick match</Action>}
          <button type="button" onClick={() => setCreating(true)}>
            New game
          </button>
        </div>
      )}
      {creating && <NewGame game={game} onClose={() => setCreating(false)} />}
    </li>
  );
}

function InviteCode() {
  const find = async (typed: string) => {
    const isAddress = /#\/(match|replay)\/./.test(typed);
    if (!typed) throw new Error("Enter a code, or paste a table’s link.");
    const { match } = await matches.getMatch(isAddress ? parseRoute(typed).ticket : { inviteCode: typed });
    if (match) location.hash = isAddress ? typed.slice(typed.indexOf("#")) : linkTo("match", match.id, typed);
  };
  return (
    <section class="card">
      <h2>Got a code?</h2>
      <Form class="row" submit={(field) => find(field("code").trim())}>
        <Field label="Invite code or link">
          <input name="code" required autocomplete="off" autocapitalize="characters" spellcheck={false} />
        </Field>
        <button>Find the table</button>
      </Form>
    </section>
  );
}

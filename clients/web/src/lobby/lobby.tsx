// The first screen: the games, and the tables that are open.

import { useState } from "preact/hooks";
import { catalog } from "../api/catalog";
import { matches } from "../api/clients";
import { Access, BotLevel, type Game } from "../api/proto";
import { retrying } from "../api/retry";
import { openTable, quickMatch } from "../api/seating";
import { uiFor } from "../games";
import { goToMatch, linkTo } from "../route";
import { Action, Form } from "../ui/action";
import { Field } from "../ui/fields";
import { Entrance } from "./account";
import { Listings } from "./listings";
import { NewGame } from "./new-game";

export function Lobby() {
  return (
    <>
      <section class="welcome">
        <div>
          <h1>Pull up a chair.</h1>
          <p>Board games against friends, strangers and bots, with dice that you can check.</p>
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
  const playBots = () =>
    openTable(
      { gameId, settings: { access: Access.INVITED, turnTimeout: {} } },
      Array<BotLevel>(minSeats - 1).fill(BotLevel.EASY),
    );
  return (
    <li class="card game" aria-label={title}>
      <Cover />
      <div class="about">
        <h2>{title}</h2>
        <small>{minSeats === maxSeats ? minSeats : `${minSeats} to ${maxSeats}`} players</small>
        <p>{blurb}</p>
      </div>
      <div class="ways">
        <Action class="primary" run={() => playBots().then(goToMatch)}>
          Play a bot
        </Action>
        <Action run={() => quickMatch({ gameId }).then(goToMatch)}>Quick match</Action>
        <button type="button" onClick={() => setCreating(true)}>
          New game
        </button>
      </div>
      {creating && <NewGame game={game} onClose={() => setCreating(false)} />}
    </li>
  );
}

function InviteCode() {
  const find = async (inviteCode: string) => {
    const { match } = await retrying(() => matches.getMatch({ inviteCode }));
    if (match) location.hash = linkTo("match", match.id, inviteCode);
  };
  return (
    <section class="card">
      <h2>Got a code?</h2>
      <Form class="row" submit={(field) => find(field("code").trim())}>
        <Field label="Invite code">
          <input name="code" required autocomplete="off" autocapitalize="characters" spellcheck={false} />
        </Field>
        <button>Find the table</button>
      </Form>
    </section>
  );
}

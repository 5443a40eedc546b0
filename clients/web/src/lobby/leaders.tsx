// Each game's best rated players.

import { useState } from "preact/hooks";
import { catalog } from "../api/catalog";
import { players } from "../api/clients";
import { ensurePlayer, guestsAllowed, playerId } from "../api/session";
import { Action } from "../ui/action";
import { PagesEnd, usePages } from "../ui/pages";
import { Entrance } from "./account";

export function Leaders() {
  const [picked, pick] = useState<string | undefined>(undefined);
  const gameId = picked ?? catalog.value[0]?.id;
  return (
    <section class="card narrow stack">
      <h1>Leaders</h1>
      {playerId.value ? (
        <>
          <div class="row">
            {catalog.value.map(({ id, title }) => (
              <button key={id} type="button" aria-pressed={id === gameId} onClick={() => pick(id)}>
                {title}
              </button>
            ))}
          </div>
          {gameId && <Ranking key={gameId} gameId={gameId} />}
        </>
      ) : (
        <>
          <p>The rankings are shown to players.</p>
          <Entrance />
          {guestsAllowed.value && (
            <Action class="primary" run={ensurePlayer}>
              Continue as a guest
            </Action>
          )}
        </>
      )}
    </section>
  );
}

function Ranking({ gameId }: { gameId: string }) {
  const leaders = usePages(
    async (pageToken) => {
      const page = await players.listLeaders({ gameId, pageToken });
      return [page.players, page.nextPageToken];
    },
    20,
    [],
  );
  return (
    <>
      {Boolean(leaders.items?.length) && (
        <table class="ranking">
          <thead>
            <tr>
              <th>Rank</th>
              <th>Player</th>
              <th>Matches</th>
              <th>Rating</th>
            </tr>
          </thead>
          <tbody>
            {leaders.items?.map(({ id, displayName, username, ratings }, index) => {
              const rating = ratings.find((one) => one.gameId === gameId);
              return (
                <tr key={id} aria-current={id === playerId.value}>
                  <td>{index + 1}</td>
                  <td>
                    <bdi class="name">{displayName}</bdi>
                    {username !== displayName && <small>{username}</small>}
                  </td>
                  <td>{rating?.matches}</td>
                  <td>{rating?.value}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      <PagesEnd pages={leaders} empty="Nobody has finished a rated match of this game yet." />
    </>
  );
}

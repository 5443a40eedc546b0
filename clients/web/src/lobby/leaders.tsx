// Each game's best rated players.

import { useState } from "preact/hooks";
import { catalog } from "../api/catalog";
import { players } from "../api/clients";
import { mayPlayRated, playerId } from "../api/session";
import { Choice } from "../ui/fields";
import { PagesEnd, usePages } from "../ui/pages";
import { ForPlayers } from "./entrance";

export function Leaders() {
  const [picked, pick] = useState<string | undefined>(undefined);
  const [fromMe, setFromMe] = useState(false);
  const gameId = picked ?? catalog.value[0]?.id;
  return (
    <ForPlayers title="Leaders">
      <div class="row">
        {catalog.value.map(({ id, title }) => (
          <button key={id} type="button" aria-pressed={id === gameId} onClick={() => pick(id)}>
            {title}
          </button>
        ))}
      </div>
      {mayPlayRated.value && <Choice label="Start at my rank" checked={fromMe} onChange={setFromMe} />}
      {gameId && <Ranking key={`${gameId} ${String(fromMe)}`} gameId={gameId} startAtCaller={fromMe} />}
    </ForPlayers>
  );
}

function Ranking({ gameId, startAtCaller }: { gameId: string; startAtCaller: boolean }) {
  const leaders = usePages(
    async (pageToken) => {
      const page = await players.listLeaders({ gameId, pageToken, startAtCaller });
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
              <th>Won, drawn, lost</th>
              <th>Rating</th>
            </tr>
          </thead>
          <tbody>
            {leaders.items?.map(({ id, displayName, username, ratings }) => {
              const rating = ratings.find((one) => one.gameId === gameId);
              return (
                <tr key={id} aria-current={id === playerId.value}>
                  <td>{rating?.rank}</td>
                  <td>
                    <bdi class="name">{displayName}</bdi>
                    {username !== displayName && <small>{username}</small>}
                  </td>
                  <td>{[rating?.wins, rating?.draws, rating?.losses].join(" · ")}</td>
                  <td>{rating?.value}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      <PagesEnd
        pages={leaders}
        empty={`${startAtCaller ? "You have not" : "Nobody has"} finished a rated match of this game yet.`}
      />
    </>
  );
}

// What a live table shows at each seat: its time bank, and what can be done with it or its player.

import { isOver, type Match, MatchState, type Ticket } from "parlor-client";
import { matches } from "../api/clients";
import { join, maySitAt } from "../api/seating";
import { playerId } from "../api/session";
import { PlayerMenu } from "../lobby/player-menu";
import { Action } from "../ui/action";
import { holderName } from "../ui/seat";
import { Bank } from "./clock";

interface Props {
  match: Match;
  seat: number;
  ticket: Ticket;
  watching: boolean;
}

export function SeatActions({ match, seat, ticket, watching }: Props) {
  const { id: matchId, seats, state, yourSeat, formerSeat } = match;
  const holder = seats[seat];
  if (!holder) return null;
  // Whoever has played one seat may know its secrets, and so can take no other.
  const mayTake = yourSeat === undefined && (formerSeat ?? seat) === seat && !watching && maySitAt(match);
  const mayRemove = state === MatchState.WAITING && seats[yourSeat ?? -1]?.host && !match.quick;
  const known = yourSeat !== undefined || formerSeat !== undefined;
  return (
    <>
      {!isOver(match) && match.settings?.timeBank && <Bank match={match} seat={seat} />}
      {holder.open && state === MatchState.RUNNING && mayTake && (
        <Action class="primary" run={() => join({ ...ticket, seat })}>
          {formerSeat === seat ? "Take it back" : "Take over"}
        </Action>
      )}
      {playerId.value && holder.playerId && holder.displayName && holder.playerId !== playerId.value && (
        <PlayerMenu
          key={holder.playerId}
          playerId={holder.playerId}
          name={holderName(holder)}
          matchId={known ? matchId : undefined}
        >
          {mayRemove && (
            <Action run={() => matches.removePlayer({ matchId, playerId: holder.playerId })}>
              Remove from the table
            </Action>
          )}
        </PlayerMenu>
      )}
    </>
  );
}

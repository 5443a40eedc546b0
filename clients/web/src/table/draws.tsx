// Offering a draw, and answering an offer.

import { type Match, MatchState } from "parlor-client";
import { matches } from "../api/clients";
import { uiFor } from "../games";
import { Action } from "../ui/action";
import { Unhurried } from "../ui/haste";
import { seatName } from "../ui/seat";
import { people } from "../ui/words";

/** A draw takes every seat that is still in play, and a bot never agrees. */
function mayDraw({ state, seats, yourSeat, gameId, position }: Match): boolean {
  const view = position?.view;
  if (state !== MatchState.RUNNING || !view) return false;
  const inPlay = [...seats.entries()].filter(
    ([seat, { forfeited }]) => !forfeited && !uiFor(gameId).finish?.(view, seat)?.place,
  );
  return inPlay.length > 1 && inPlay.some(([seat]) => seat === yourSeat) && inPlay.every(([, { bot }]) => !bot);
}

/** Naming the position keeps a player from agreeing to one that has passed. */
function about({ id, sequence }: Match) {
  return { matchId: id, expectedSequence: sequence };
}

export function OfferDraw({ match }: { match: Match }) {
  return (
    mayDraw(match) &&
    match.drawOffers.length === 0 && <Action run={() => matches.offerDraw(about(match))}>Offer a draw</Action>
  );
}

export function DrawOffers({ match }: { match: Match }) {
  const { drawOffers, seats, yourSeat = -1 } = match;
  if (drawOffers.length === 0) return null;
  const agreed = drawOffers.includes(yourSeat);
  const names = people(drawOffers.map((seat) => seatName(seats, seat)));
  const decline = () => matches.declineDraw(about(match));
  return (
    <Unhurried question={drawOffers.join()}>
      <div class="note draw-offer">
        <p>{agreed ? "You offer a draw." : `${names} ${drawOffers.length > 1 ? "offer" : "offers"} a draw.`}</p>
        {agreed && <Action run={decline}>Withdraw</Action>}
        {!agreed && mayDraw(match) && (
          <>
            <Action run={() => matches.offerDraw(about(match))} label="Accept the draw">
              Accept
            </Action>
            <Action run={decline}>Decline</Action>
          </>
        )}
      </div>
    </Unhurried>
  );
}

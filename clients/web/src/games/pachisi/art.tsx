// The cross, the pawns and the die.

import { SeatShape, seatClass } from "../../ui/seat";
import { translate } from "../travel";
import { ARM_LENGTH, FOUR, pointOf, RING_LENGTH, yardOf } from "./layout";

const RING = Array.from({ length: RING_LENGTH }, (_, field) => pointOf(0, field + 1));

/** `seats` says who plays from each arm: -1 for nobody. */
export function Cross({ seats }: { seats: number[] }) {
  return (
    <g aria-hidden="true">
      <rect class="plank" x={-346} y={-346} width={692} height={692} rx={26} />
      <polygon class="road" points={RING.map(({ x, y }) => `${x},${y}`).join(" ")} />
      {RING.map(
        ({ x, y }, field) => field % ARM_LENGTH > 0 && <circle key={field} class="step" cx={x} cy={y} r={24} />,
      )}
      {seats.map((seat, arm) => (
        <Arm key={arm} arm={arm} seat={seat} />
      ))}
    </g>
  );
}

function Arm({ arm, seat }: { arm: number; seat: number }) {
  const [door, end] = [pointOf(arm, RING_LENGTH + 1), pointOf(arm, RING_LENGTH + 4)];
  const fields = [
    ...FOUR.map((slot) => pointOf(arm, 0, slot)),
    ...FOUR.map((step) => pointOf(arm, RING_LENGTH + 1 + step)),
  ];
  return (
    <g class={seat < 0 ? "seat-none" : seatClass(seat)}>
      <rect class="yard" x={-84} y={-84} width={168} height={168} rx={44} transform={translate(yardOf(arm))} />
      <path class="lane" d={`M${door.x} ${door.y}L${end.x} ${end.y}`} />
      {fields.map((point, index) => (
        <g key={index} transform={translate(point)}>
          <circle class="home" r={index < 4 ? 24 : 21} />
          {seat >= 0 && <SeatShape class="watermark" seat={seat} size={8} />}
        </g>
      ))}
      <g transform={`${translate(pointOf(arm, 1))} rotate(${arm * 90})`}>
        <circle class="start" r={24} />
        <path class="arrow" d="M-10 0H10M2-8l8 8l-8 8" />
      </g>
    </g>
  );
}

export function Pawn({ seat }: { seat: number }) {
  return (
    <g class={`pawn ${seatClass(seat)}`}>
      <ellipse class="shadow" cx={2} cy={18} rx={21} ry={8} />
      <path class="body" d="M-7-14C-8-2-18 5-19 15C-19 24 19 24 19 15C18 5 8-2 7-14Z" />
      <circle class="body" cy={-20} r={12} />
      <ellipse class="gleam" cx={-4} cy={-24} rx={4} ry={3} />
      <SeatShape seat={seat} size={7} y={9} />
    </g>
  );
}

/** The pips of each face, as places in a three by three grid. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** Face 0 is a die that has yet to be thrown. */
export function Die({ face }: { face: number }) {
  return (
    <g class="die">
      <rect class="shadow" x={-26} y={-24} width={56} height={56} rx={12} />
      <rect class="cube" x={-28} y={-28} width={56} height={56} rx={12} />
      {face === 0 && <text y={11}>?</text>}
      {PIPS[face]?.map((pip) => (
        <circle key={pip} cx={((pip % 3) - 1) * 14} cy={(Math.floor(pip / 3) - 1) * 14} r={5.5} />
      ))}
    </g>
  );
}

const COVER_PAWNS = [
  [0, 3],
  [1, 15],
  [2, 17],
  [3, 24],
  [0, 34],
] as const;

export function Cover() {
  return (
    <svg class="cover pachisi" viewBox="-230 -125 460 230" aria-hidden="true">
      <g transform="rotate(-8)">
        <Cross seats={FOUR} />
        {COVER_PAWNS.map(([seat, progress]) => (
          <g key={progress} transform={translate(pointOf(0, progress))}>
            <Pawn seat={seat} />
          </g>
        ))}
        <g transform="rotate(20)">
          <Die face={6} />
        </g>
      </g>
    </svg>
  );
}

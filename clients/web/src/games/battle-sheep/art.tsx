// Grass and sheep.

import { SeatShape, seatClass } from "../../ui/seat";
import { translate } from "../travel";
import { centreOf, nameOf, outline, type Place } from "./hexes";

const TURF = outline(47);

export function Pasture({ hexes, fresh = [] }: { hexes: Place[]; fresh?: Place[] }) {
  const classOf = (hex: Place) => (fresh.some((one) => nameOf(one) === nameOf(hex)) ? "fresh" : undefined);
  return (
    <g aria-hidden="true">
      {hexes.map((hex) => (
        <g key={nameOf(hex)} class={classOf(hex)} transform={translate(centreOf(hex))}>
          <polygon class="soil" points={TURF} transform="translate(0 9)" />
        </g>
      ))}
      {hexes.map((hex) => (
        <g key={`turf ${nameOf(hex)}`} class={classOf(hex)} transform={translate(centreOf(hex))}>
          <Turf variant={Math.abs((hex?.q ?? 0) * 7 + (hex?.r ?? 0) * 11 + 300)} />
        </g>
      ))}
    </g>
  );
}

function Turf({ variant }: { variant: number }) {
  return (
    <>
      <polygon class={`turf shade-${variant % 3}`} points={TURF} />
      <g transform={`scale(${variant % 2 ? 1 : -1} 1)`}>
        <path class="tuft" d="M-20-12l-3-8m6 8v-10m3 10l4-7M14 22l-3-7m6 7l1-9m2 9l4-6" />
        {variant % 5 === 0 && <circle class="daisy" cx={18} cy={-14} r={3.5} />}
      </g>
    </>
  );
}

const CURLS = 10;
const WOOL = Array.from({ length: CURLS + 1 }, (_, curl) => {
  const angle = (curl * 2 * Math.PI) / CURLS;
  return `${curl ? "A7.5 7.5 0 0 1" : "M"}${(22 * Math.cos(angle) - 4).toFixed(1)} ${(16 * Math.sin(angle) - 5).toFixed(1)}`;
}).join("");

/** A pile of chips with a sheep on top. */
export function Flock({ seat, count }: { seat: number; count: number }) {
  const height = 2 + Math.ceil(count / 3);
  return (
    <g class={`flock ${seatClass(seat)}`}>
      <circle class="edge" r={37} cy={height / 2} />
      <g transform={`translate(0 ${-height / 2})`}>
        <circle class="chip" r={37} />
        <path class="legs" d="M-15 10v10M9 10v10" />
        <path class="wool" d={WOOL} />
        <g transform="translate(23 -13) rotate(-12)">
          <path class="face" d="M-7-6q-9-2-9 4q5 2 9-1M7-6q9-2 9 4q-5 2-9-1" />
          <ellipse class="face" rx={8.5} ry={11} />
          <path class="wool" d="M-7-8a4 4 0 0 1 4-5a4 4 0 0 1 6 0a4 4 0 0 1 4 5q-7 4-14 0" />
          <path class="eyes" d="M-3.3-1v.5M3.3-1v.5" />
        </g>
        <text x={-6} y={4}>
          {count}
        </text>
        <SeatShape seat={seat} size={6.5} x={-2} y={27} />
      </g>
    </g>
  );
}

const COVER_PASTURE = [-1, 0, 1].flatMap((r) => [-2, -1, 0, 1, 2].map((q) => ({ q, r }))).slice(1, -1);
const COVER_FLOCKS = [
  { q: -2, r: 1, seat: 0, count: 9 },
  { q: 0, r: -1, seat: 0, count: 7 },
  { q: 0, r: 0, seat: 1, count: 4 },
  { q: 2, r: 0, seat: 1, count: 12 },
];

export function Cover() {
  return (
    <svg class="cover sheep" viewBox="-290 -142 580 290" aria-hidden="true">
      <Pasture hexes={COVER_PASTURE} />
      {COVER_FLOCKS.map((flock) => (
        <g key={nameOf(flock)} transform={translate(centreOf(flock))}>
          <Flock {...flock} />
        </g>
      ))}
    </svg>
  );
}

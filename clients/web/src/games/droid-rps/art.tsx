// Droids, flags, bugs and weapons. Each fits a square of 100, around the origin.

import { Kind, Weapon } from "parlor-client/games/droid_rps";
import { SeatShape, seatClass } from "../../ui/seat";

export function WeaponArt({ weapon }: { weapon: Weapon }) {
  switch (weapon) {
    case Weapon.ROCK:
      return (
        <g class="weapon">
          <path class="rock" d="M-17 4l4-13l12-6l13 5l5 13l-6 11h-21Z" />
          <path class="facet" d="M-13-9l9 7l16-8M-4-2l-1 16M-4-2l21 5" />
        </g>
      );
    case Weapon.PAPER:
      return (
        <g class="weapon" transform="rotate(-8)">
          <path class="paper" d="M-12-16h16l9 9v23h-25Z" />
          <path class="fold" d="M4-16v9h9M-6-2h12M-6 4h12M-6 10h8" />
        </g>
      );
    case Weapon.SCISSORS:
      return (
        <g class="weapon">
          <path class="blade" d="M-5 7L12-18L4 1ZM5 7L-12-18L-4 1Z" />
          <circle class="bow" cx={-8} cy={11} r={5.5} />
          <circle class="bow" cx={8} cy={11} r={5.5} />
        </g>
      );
    default:
      return null;
  }
}

export interface Figure {
  seat: number;
  kind: Kind;
  weapon?: Weapon;
  moved?: boolean;
  revealed?: boolean;
}

export function FigureArt(figure: Figure) {
  const { seat, kind, revealed } = figure;
  return (
    <g class={`figure ${seatClass(seat)}`}>
      <ellipse class="shadow" cy={39} rx={31} ry={6} />
      {kind === Kind.FLAG ? <Flag seat={seat} /> : kind === Kind.TRAP ? <Bug seat={seat} /> : <Droid {...figure} />}
      {revealed && (
        <g class="seen" transform="translate(34 -34)">
          <path d="M-11 0Q0-13 11 0Q0 13-11 0Z" />
          <circle r={3.5} />
        </g>
      )}
    </g>
  );
}

/** Seat 0 has round heads and seat 1 square ones, like their marks. One that has moved stands on wheels. */
function Droid({ seat, weapon, moved }: Figure) {
  return (
    <>
      {!moved && <rect class="joint" x={-21} y={30} width={42} height={10} rx={3} />}
      <path class="limb" d="M-28-2q-10 3-9 19M28-2q10 3 9 19" />
      <path class="limb thin" d={seat === 0 ? "M0-38v-7" : "M-12-38l-3-7M12-38l3-7"} />
      <path class="shell" d={seat === 0 ? "M-22-13v-5a22 22 0 0 1 44 0v5Z" : "M-22-13v-26h44v26Z"} />
      <rect class="joint" x={-15} y={-30} width={30} height={12} rx={seat === 0 ? 6 : 1} />
      <path class="eyes" d="M-7-24h.1M7-24h.1" />
      <rect class="shell" x={-29} y={-13} width={58} height={47} rx={seat === 0 ? 16 : 5} />
      <g transform="translate(0 10.5)">
        <rect
          class={weapon ? "plate" : "plate shut"}
          x={-22}
          y={-19.5}
          width={44}
          height={39}
          rx={seat === 0 ? 11 : 3}
        />
        {weapon ? <WeaponArt weapon={weapon} /> : <text y={10}>?</text>}
      </g>
      {moved && [-27, 27].map((x) => <circle key={x} class="wheel" cx={x} cy={34} r={8} />)}
    </>
  );
}

function Flag({ seat }: { seat: number }) {
  return (
    <>
      <path class="joint" d="M-34 40q14-16 28 0Z" />
      <path class="pole" d="M-20 34V-38" />
      <path class="shell" d="M-18-35q14-8 27-1t27-1v40q-14 8-27 1t-27 1Z" />
      <circle class="knob" cx={-20} cy={-40} r={5} />
      <SeatShape seat={seat} size={10} x={9} y={-16} />
    </>
  );
}

function Bug({ seat }: { seat: number }) {
  return (
    <>
      <path
        class="limb thin"
        d="M-20-2l-13-8l-3-9M20-2l13-8l3-9M-24 11h-15M24 11h15M-20 23l-12 6l-3 9M20 23l12 6l3 9"
      />
      <path class="limb thin" d="M-8-28q-8-10 0-15M8-28q8-10 0-15" />
      <circle class="joint" cy={-19} r={14} />
      <path class="eyes" d="M-6-23h.1M6-23h.1" />
      <ellipse class="shell" cy={11} rx={25} ry={27} />
      <path class="seam" d="M0-16v54" />
      <SeatShape seat={seat} size={6} x={-12} y={10} />
      <SeatShape seat={seat} size={6} x={12} y={10} />
    </>
  );
}

const COVER_FIGURES: Figure[] = [
  { seat: 0, kind: Kind.FLAG },
  { seat: 0, kind: Kind.DROID, weapon: Weapon.ROCK },
  { seat: 1, kind: Kind.DROID, weapon: Weapon.SCISSORS },
  { seat: 1, kind: Kind.HIDDEN },
];

export function Cover() {
  return (
    <svg class="cover droids" viewBox="0 0 400 200" aria-hidden="true">
      <path
        class="tile dark"
        d="M0-50h100v100H0ZM200-50h100v100H200ZM100 50h100v100H100ZM300 50h100v100H300ZM0 150h100v100H0ZM200 150h100v100H200Z"
      />
      {COVER_FIGURES.map((figure, index) => (
        <g key={index} transform={`translate(${50 + index * 100} 100)`}>
          <FigureArt {...figure} />
        </g>
      ))}
    </svg>
  );
}

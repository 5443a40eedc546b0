// The board with its pieces and the last fight, under whatever the phase lets the player pick.

import type { ComponentChildren } from "preact";
import { type Encounter, Kind, Verdict, type View, Weapon } from "parlor-client/games/droid_rps";
import type { BoardProps } from "../game";
import { translate, Travel } from "../travel";
import { type Figure, FigureArt } from "./art";
import { actionOf, encounterOf } from "./messages";
import { centreOf, COLUMNS, nameOf, type Place, ROWS, same, SIDE, weaponName } from "./squares";

export type PhaseProps = Omit<BoardProps, "view"> & { view: View };
export type Placed = Figure & { square?: Place };

const SQUARES = Array.from({ length: COLUMNS * ROWS }, (_, at) => ({
  column: at % COLUMNS,
  row: Math.floor(at / COLUMNS),
}));
const [WIDTH, HEIGHT] = [COLUMNS * SIDE, ROWS * SIDE];

export function Frame({ class: className }: { class: string }) {
  return <rect class={className} x={-46} y={-46} width={92} height={92} rx={10} />;
}

export function describe({ kind, weapon, moved, revealed }: Figure): string {
  if (kind === Kind.HIDDEN) return moved ? "unknown droid" : "unknown piece";
  const what = weapon ? `${weaponName(weapon)} droid` : kind === Kind.FLAG ? "flag" : "trap";
  return revealed ? `revealed ${what}` : what;
}

/** `extra` holds pieces that the player has placed and not yet sent. */
export function Arena(props: PhaseProps & { extra?: Placed[]; children?: ComponentChildren }) {
  const { view, yourSeat, last, name, extra = [] } = props;
  const at = (square: Place) => centreOf(square, yourSeat);
  const action = actionOf(last?.moved.move);
  const encounter = encounterOf(last?.moved);
  const step = action?.case === "step" ? action.value : undefined;
  const [from, to] = [encounter?.attacker ?? step?.origin, encounter?.defender ?? step?.target];
  const mover = encounter?.attackerSeat ?? last?.moved.seat;
  const journey = last && { id: last.sequence, via: [at(from)], ms: 300 };
  const duelling = [view.shootout?.attacker, view.shootout?.defender];

  return (
    <svg class="board droids" viewBox={`-26 -26 ${WIDTH + 52} ${HEIGHT + 52}`} role="group" aria-label="Board">
      <g aria-hidden="true">
        <rect class="hull" x={-26} y={-26} width={WIDTH + 52} height={HEIGHT + 52} rx={20} />
        {SQUARES.map((square) => (
          <g key={nameOf(square)} transform={translate(at(square))}>
            <rect
              class={(square.column + square.row) % 2 ? "tile" : "tile dark"}
              x={-49}
              y={-49}
              width={98}
              height={98}
              rx={7}
            />
            {(same(square, from) || same(square, to)) && <Frame class="traced" />}
            {duelling.some((one) => same(one, square)) && <Frame class="duelling" />}
          </g>
        ))}
        {SQUARES.slice(0, COLUMNS).map((square) => (
          <text key={square.column} class="coordinate" x={at(square).x} y={HEIGHT + 18}>
            {nameOf(square).charAt(0)}
          </text>
        ))}
        {SQUARES.filter(({ column }) => column === 0).map((square) => (
          <text key={nameOf(square)} class="coordinate" x={-13} y={at(square).y + 6}>
            {square.row + 1}
          </text>
        ))}
      </g>
      {[...view.pieces, ...extra].map((piece) => (
        <g
          key={nameOf(piece.square)}
          role="img"
          aria-label={`${nameOf(piece.square)}: ${describe(piece)} of ${name(piece.seat)}`}
        >
          <Travel to={at(piece.square)} journey={same(piece.square, to) && piece.seat === mover ? journey : undefined}>
            <FigureArt {...piece} />
          </Travel>
        </g>
      ))}
      {props.children}
      {encounter && (
        // The fight is shown in the half of the board where it is not.
        <g
          key={`fight ${last?.sequence ?? 0}`}
          transform={translate({ x: WIDTH / 2, y: at(to).y > HEIGHT / 2 ? 110 : HEIGHT - 110 })}
        >
          <Fight encounter={encounter} />
        </g>
      )}
    </svg>
  );
}

function Fight({ encounter }: { encounter: Encounter }) {
  const { attackerSeat, attackerWeapon, defenderWeapon, verdict } = encounter;
  const met = verdict === Verdict.TRAPPED ? Kind.TRAP : verdict === Verdict.FLAG_TAKEN ? Kind.FLAG : Kind.DROID;
  const attackerLost = verdict === Verdict.DEFENDER_WINS || verdict === Verdict.TRAPPED;
  const fighters = [
    { x: -85, lost: attackerLost, seat: attackerSeat, kind: Kind.DROID, weapon: attackerWeapon },
    { x: 85, lost: verdict === Verdict.ATTACKER_WINS, seat: 1 - attackerSeat, kind: met, weapon: defenderWeapon },
  ];
  return (
    <g class="fight" aria-hidden="true">
      <rect class="banner" x={-190} y={-95} width={380} height={190} rx={22} />
      {fighters.map(({ x, lost, ...figure }) => (
        <g key={x} transform={`translate(${x} -22) scale(1.25)`}>
          <g class={x < 0 ? "lunge" : "lunge back"}>
            <FigureArt {...figure} />
          </g>
          {lost && <path class="cross" d="M-36-36L36 36M36-36L-36 36" />}
        </g>
      ))}
      <text y={72}>{headline(encounter)}</text>
    </g>
  );
}

export function headline({ attackerWeapon, defenderWeapon, verdict }: Encounter): string {
  const [attacker, defender] = [weaponName(attackerWeapon), weaponName(defenderWeapon)];
  if (verdict === Verdict.TRAPPED) return "caught in the trap";
  if (verdict === Verdict.FLAG_TAKEN) return "the flag is taken";
  const s = attackerWeapon === Weapon.SCISSORS ? "" : "s";
  if (verdict === Verdict.TIE) return `${attacker} meet${s} ${defender}`;
  return verdict === Verdict.ATTACKER_WINS ? `${attacker} beat${s} ${defender}` : `${attacker} lose${s} to ${defender}`;
}

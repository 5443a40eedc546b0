// How seats are named and told apart. Each has a colour and a shape, so that colour is never the only sign.

import type { Seat } from "parlor-client";
import { contained } from "./words";

const SHAPES = [
  "M0-.9A.9.9 0 1 0 0 .9A.9.9 0 1 0 0-.9Z",
  "M-.8-.8H.8V.8H-.8Z",
  "M0-1L1.05.8H-1.05Z",
  "M0-1.1L1 0L0 1.1L-1 0Z",
];
const SHAPE_NAMES = ["circle", "square", "triangle", "diamond"];
const COLOURS = ["red", "blue", "yellow", "purple", "green", "orange", "pink", "grey"];

/** A colour that comes round again has another shape, so 32 seats all differ. */
function shapeOf(seat: number): number {
  return (seat + Math.floor(seat / COLOURS.length)) % SHAPES.length;
}

/** Sets the CSS variables --seat, --seat-dark and --seat-light. */
export function seatClass(seat: number): string {
  return `seat-${seat % COLOURS.length}`;
}

/** The seat's shape, for use inside an SVG. */
export function SeatShape(props: { seat: number; size: number; x?: number; y?: number; class?: string }) {
  const { seat, size, x = 0, y = 0 } = props;
  const transform = `translate(${x} ${y}) scale(${size})`;
  return <path class={props.class ?? "seat-shape"} d={SHAPES[shapeOf(seat)]} transform={transform} />;
}

export function SeatMark({ seat }: { seat: number }) {
  const look = [COLOURS[seat % COLOURS.length], SHAPE_NAMES[shapeOf(seat)]].join(" ");
  return (
    <svg class={`seat-mark ${seatClass(seat)}`} viewBox="-16 -16 32 32" role="img" aria-label={look}>
      <circle r={16} />
      <SeatShape seat={seat} size={7.5} />
    </svg>
  );
}

/** Safe to put into a sentence. */
export function holderName(seat: Seat | undefined): string {
  if (seat?.displayName) return contained(seat.displayName);
  if (seat?.bot) return "Bot";
  if (seat?.open) return "Open seat";
  return seat?.reserved ? "Reserved seat" : "Former player";
}

export function seatNames(seats: Seat[]): string[] {
  return seats.map((_, index) => seatName(seats, index));
}

/** Names a seat by its holder, with its number where two holders have one name. */
export function seatName(seats: Seat[], index: number): string {
  const name = holderName(seats[index]);
  return seats.filter((seat) => holderName(seat) === name).length > 1 ? `${name} (${index + 1})` : name;
}

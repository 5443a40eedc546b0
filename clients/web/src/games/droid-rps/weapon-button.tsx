// A button that shows a weapon.

import type { Weapon } from "parlor-client/games/droid_rps";
import { WeaponArt } from "./art";
import { weaponName } from "./squares";

interface Props {
  weapon: Weapon;
  /** While deploying: how many are still to be placed, and whether this is the one in hand. */
  left?: number;
  pressed?: boolean;
  onClick: () => void;
}

export function WeaponButton({ weapon, left, pressed, onClick }: Props) {
  const name = weaponName(weapon);
  return (
    <button
      type="button"
      class="weapon-button"
      data-spot
      aria-label={left === undefined ? name : `${name}, ${left} left`}
      aria-pressed={pressed}
      disabled={left === 0}
      onClick={onClick}
    >
      <svg viewBox="-20 -20 40 40" aria-hidden="true">
        <WeaponArt weapon={weapon} />
      </svg>
      {left ?? name}
    </button>
  );
}

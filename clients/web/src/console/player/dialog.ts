// What every dialog about a player is given.

import type { FunctionComponent } from "preact";
import type { Player } from "parlor-client";
import type { PlayerKind } from "parlor-client/admin";

/** Waits for a call that changes the player, and then shows the player as it now is. */
export type Change = (call: Promise<unknown>) => Promise<void>;

export interface PlayerDialogProps {
  player: Player;
  kind: PlayerKind;
  change: Change;
  onClose: () => void;
}

export type PlayerDialog = FunctionComponent<PlayerDialogProps>;

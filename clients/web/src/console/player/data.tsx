// What a player may ask of a studio: a copy of its data, and that it be erased.

import { toJsonString } from "@bufbuild/protobuf";
import { FormDialog } from "../../ui/dialog";
import { download } from "../../ui/download";
import { tell } from "../../ui/toast";
import { counted } from "../../ui/words";
import { admin } from "../admin";
import { Text } from "../parts/text";
import { ExportPlayerResponseSchema, PlayerKind } from "parlor-client/admin";
import type { PlayerDialogProps } from "./dialog";

/** Saves one file: the first page, with the matches and chat of all pages. */
export async function exportPlayer(playerId: string): Promise<void> {
  const all = await admin.exportPlayer({ playerId });
  while (all.nextPageToken) {
    const page = await admin.exportPlayer({ playerId, pageToken: all.nextPageToken });
    all.matches.push(...page.matches);
    all.chat.push(...page.chat);
    all.nextPageToken = page.nextPageToken;
  }
  download(`parlor-player-${playerId}.json`, toJsonString(ExportPlayerResponseSchema, all, { prettySpaces: 2 }));
  tell(`The export is among your downloads, with ${counted(all.matches.length, "match", "matches")}.`);
}

export function EraseDialog({ player, kind, onClose }: PlayerDialogProps) {
  const erase = async () => {
    await admin.erasePlayer({ playerId: player.id });
    tell("The player is erased.");
    location.hash = "#/";
  };
  return (
    <FormDialog title="Erase this player?" verb="Erase for good" danger submit={erase} onClose={onClose}>
      <p>
        <b>
          <Text text={player.displayName} />
        </b>{" "}
        loses name, chat, friends and ratings, and leaves every match that is not over. This cannot be undone, so export
        first if the player has asked for a copy.
      </p>
      {kind === PlayerKind.EXTERNAL && <p>A ban stays in force. Without one, the same user can start afresh.</p>}
    </FormDialog>
  );
}

// The player's friends and blocks, and the calls that change them.

import { type Friend, Friendship, type Player } from "parlor-client";
import { players } from "../api/clients";
import { changed, changes } from "../api/notices";
import { type Pages, usePages } from "../ui/pages";
import { tell } from "../ui/toast";

export function useFriends(): Pages<Friend> {
  const read = async (pageToken: string): Promise<[Friend[], string]> => {
    const page = await players.listFriends({ pageSize: 100, pageToken });
    return [page.friends, page.nextPageToken];
  };
  return usePages(read, Infinity, [changes.friends.value]);
}

export function useBlocked(): Pages<Player> {
  const read = async (pageToken: string): Promise<[Player[], string]> => {
    const page = await players.listBlocked({ pageSize: 100, pageToken });
    return [page.players, page.nextPageToken];
  };
  return usePages(read, Infinity, [changes.blocks.value]);
}

/** Tells how the player stands with another: `known` is a friend, or a request. Undefined until the lists are in. */
export function useRelations(): (playerId: string) => "blocked" | "known" | "stranger" | undefined {
  const [friends, blocked] = [useFriends().items, useBlocked().items];
  return (id) => {
    if (!friends || !blocked) return undefined;
    if (blocked.some((one) => one.id === id)) return "blocked";
    return friends.some(({ player }) => player?.id === id) ? "known" : "stranger";
  };
}

export async function addFriend(playerId: string): Promise<void> {
  const { friend } = await players.addFriend({ playerId });
  tell(friend?.friendship === Friendship.MUTUAL ? "You are friends now." : "Your request is sent.");
  changed("friends");
}

export async function removeFriend(playerId: string): Promise<void> {
  await players.removeFriend({ playerId });
  changed("friends");
}

export async function block(playerId: string): Promise<void> {
  await players.blockPlayer({ playerId });
  tell("The player is blocked. You can undo that under “Friends”.");
  changed("friends", "blocks");
}

export async function unblock(playerId: string): Promise<void> {
  await players.unblockPlayer({ playerId });
  changed("blocks");
}

// Who is playing: starting, keeping and ending a session.

import type { Client } from "@connectrpc/connect";
import { mayHaveHappened, refusedFor } from "./errors.js";
import type { Player, Session } from "./gen/parlor/v1/player_pb.js";
import type { PlayerService } from "./gen/parlor/v1/player_service_pb.js";

/** Plain data, fit for JSON. Keep it as you would a password: it is a guest's only way back in. */
export interface Credentials {
  playerId: string;
  displayName: string;
  /** Empty for a guest, and for a studio's player. */
  username: string;
  accessToken: string;
  refreshToken: string;
}

/** Where the credentials are kept. It is read before each call, so several clients or tabs can share it. */
export interface CredentialStore {
  get(): Credentials | undefined;
  /** Gets `undefined` when the session has ended, also by the server's word. */
  set(credentials: Credentials | undefined): void;
}

export function memoryStore(): CredentialStore {
  let kept: Credentials | undefined;
  return { get: () => kept, set: (credentials) => void (kept = credentials) };
}

export class SessionKeeper {
  /** The renewal under way, which calls that fail together share. */
  private renewal: Promise<void> | undefined;

  constructor(
    private readonly players: Client<typeof PlayerService>,
    private readonly store: CredentialStore,
  ) {}

  get credentials(): Credentials | undefined {
    return this.store.get();
  }

  async createGuest(displayName = ""): Promise<Player> {
    return this.begin(await this.players.createGuest({ displayName }));
  }

  /** A guest who calls it becomes the account, and keeps its matches. */
  async createAccount(username: string, password: string, displayName = ""): Promise<Player> {
    try {
      return this.begin(await this.players.createAccount({ username, password, displayName }));
    } catch (error) {
      if (!mayHaveHappened(error) && !refusedFor(error, "ALREADY_AN_ACCOUNT")) throw error;
      return this.settleBySignIn(error, username, password);
    }
  }

  async signIn(username: string, password: string): Promise<Player> {
    return this.begin(await this.players.signIn({ username, password }));
  }

  /** Goes on with a refresh token: one that you kept, or that your backend got from `IssueSession`. */
  async resume(refreshToken: string): Promise<Player> {
    const { session } = await this.players.refreshSession({ refreshToken });
    const headers = { authorization: `Bearer ${session?.accessToken ?? ""}` };
    return this.begin({ session, player: (await this.players.getPlayer({}, { headers })).player });
  }

  /** Reads the player's profile, and brings the names in the credentials up to date. */
  async profile(): Promise<Player> {
    return this.adopt((await this.players.getPlayer({})).player);
  }

  async updateProfile(changes: { displayName?: string; metadata?: Record<string, string> }): Promise<Player> {
    return this.adopt((await this.players.updateProfile(changes)).player);
  }

  /** Ends the player's other sessions. */
  async changePassword(oldPassword: string, newPassword: string): Promise<void> {
    // Read now, as the old session's end may reach a stream, and empty the store, before the answer comes.
    const before = this.store.get();
    try {
      const { session } = await this.players.changePassword({ oldPassword, newPassword });
      if (before && session) this.store.set({ ...before, ...tokensOf(session) });
    } catch (error) {
      if (!before || !mayHaveHappened(error)) throw error;
      await this.settleBySignIn(error, before.username, newPassword, before);
    }
  }

  /** Forgets the session first, so that a shared computer is safe even while the server is away. */
  async signOut(): Promise<void> {
    const refreshToken = this.store.get()?.refreshToken;
    this.store.set(undefined);
    if (refreshToken) await this.players.signOut({ refreshToken });
  }

  /** Deletes the player for good. Only an account needs a password. */
  async deleteAccount(password = ""): Promise<void> {
    try {
      await this.players.deleteAccount({ password });
    } catch (error) {
      const isGone = (refusal: unknown) => refusedFor(refusal, "TOKEN_INVALID", "TOKEN_MISSING");
      if (!mayHaveHappened(error) || !(await this.players.getPlayer({}).then(() => false, isGone))) throw error;
    }
    this.store.set(undefined);
  }

  /** Replaces an access token that was refused; the client does so by itself. False if the session has ended. */
  async renew(refused: string): Promise<boolean> {
    const before = this.store.get();
    if (before?.accessToken === refused) {
      await (this.renewal ??= this.refresh(before).finally(() => (this.renewal = undefined)));
    }
    return before !== undefined && this.store.get()?.playerId === before.playerId;
  }

  private async refresh({ refreshToken, accessToken }: Credentials): Promise<void> {
    let session: Session | undefined;
    try {
      if (refreshToken) ({ session } = await this.players.refreshSession({ refreshToken }));
    } catch (error) {
      // Only the server's word ends a session.
      if (!refusedFor(error, "TOKEN_INVALID")) throw error;
    }
    const now = this.store.get();
    if (now?.accessToken === accessToken) this.store.set(session && { ...now, ...tokensOf(session) });
  }

  /** After a lost answer, a sign-in as the same player shows that the call worked. Otherwise its error stands. */
  private async settleBySignIn(error: unknown, username: string, password: string, before = this.store.get()) {
    const answer = await this.players.signIn({ username, password }).catch(() => undefined);
    if (!answer || (before && before.playerId !== answer.player?.id)) throw error;
    return this.begin(answer);
  }

  private begin({ player, session }: { player?: Player; session?: Session }): Player {
    if (!player || !session) throw new Error("The server sent no session.");
    this.store.set({ ...namesOf(player), ...tokensOf(session) });
    return player;
  }

  private adopt(player: Player | undefined): Player {
    if (!player) throw new Error("The server sent no player.");
    const now = this.store.get();
    if (now?.playerId === player.id) this.store.set({ ...now, ...namesOf(player) });
    return player;
  }
}

function namesOf({ id, displayName, username }: Player) {
  return { playerId: id, displayName, username };
}

function tokensOf({ accessToken, refreshToken }: Session) {
  return { accessToken, refreshToken };
}

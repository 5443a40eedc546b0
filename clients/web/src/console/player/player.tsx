// One player: who it is, how it has played, and what staff can do about it.

import { titleOf } from "../../api/catalog";
import type { Player } from "parlor-client";
import { Action } from "../../ui/action";
import { Opener } from "../../ui/dialog";
import { admin, isFullKey } from "../admin";
import { MatchList } from "../match/list";
import { Entries, Facts } from "../parts/facts";
import { Grid } from "../parts/grid";
import { Pending, useLoaded } from "../parts/loading";
import { Id, Text } from "../parts/text";
import { Title } from "../parts/title";
import { type InspectPlayerResponse, PlayerKind } from "parlor-client/admin";
import { BanDialog, BanNote } from "./ban";
import { EraseDialog, exportPlayer } from "./data";
import type { Change, PlayerDialog } from "./dialog";
import { NameDialog, PasswordDialog } from "./edit";
import { MetadataDialog } from "./metadata";

const KINDS: Partial<Record<PlayerKind, string>> = {
  [PlayerKind.GUEST]: "Guest",
  [PlayerKind.ACCOUNT]: "Account",
  [PlayerKind.EXTERNAL]: "Studio player",
};

export function PlayerScreen({ playerId }: { playerId: string }) {
  const loading = useLoaded(() => admin.inspectPlayer({ playerId }));
  const found = loading.value;
  if (!found?.player) return <Pending loading={loading} failure="This player cannot be shown" />;
  const { player, kind, ban } = found;
  const change: Change = (call) => call.then(() => loading.reload());

  if (kind === PlayerKind.UNSPECIFIED) {
    const leave: Change = (call) => call.then(() => void (location.hash = "#/"));
    return (
      <>
        <Title text="Erased player" />
        <p>
          Only a ban is left of <Id id={player.id} />. It keeps the same user from coming back.
        </p>
        {ban && <BanNote ban={ban} playerId={player.id} change={leave} />}
      </>
    );
  }

  const opener = (text: string, Dialog: PlayerDialog) => (
    <Opener text={text} dialog={(close) => <Dialog player={player} kind={kind} change={change} onClose={close} />} />
  );
  return (
    <>
      <Title text={player.displayName} tag={ban && <span class="tag bad">Banned</span>}>
        <Action run={() => exportPlayer(player.id)}>Export</Action>
        {opener(ban ? "Change the ban" : "Ban", BanDialog)}
        {opener("Erase", EraseDialog)}
      </Title>
      {ban && <BanNote ban={ban} playerId={player.id} change={change} />}
      <div class="columns">
        <section class="card stack" aria-label="Details">
          <h2>Details</h2>
          <Details {...found} player={player} />
          <div class="row">
            {opener("Edit name", NameDialog)}
            {opener("Edit metadata", MetadataDialog)}
            {kind === PlayerKind.ACCOUNT && isFullKey.value && opener("Set password", PasswordDialog)}
          </div>
        </section>
        <Ratings {...player} />
      </div>
      <MatchList title="History" playerId={player.id} version={found} />
    </>
  );
}

function Details({ player, kind, issuer, subject }: InspectPlayerResponse & { player: Player }) {
  const external = kind === PlayerKind.EXTERNAL;
  const none = (text: string) => <span class="empty">{text}</span>;
  return (
    <Facts
      facts={{
        "Player id": <Id id={player.id} />,
        Kind: KINDS[kind],
        Username: player.username && <Text text={player.username} />,
        Subject: external && (subject ? <Id id={subject} /> : none("Not known until the player’s next visit")),
        Issuer: external && subject && (issuer ? <Text text={issuer} /> : none("Your backend")),
        Metadata: Object.keys(player.metadata).length > 0 && <Entries entries={player.metadata} />,
      }}
    />
  );
}

function Ratings({ ratings }: Player) {
  return (
    <section class="card stack">
      <h2>Ratings</h2>
      <Grid
        compact
        label="Ratings"
        rows={ratings}
        columns={{
          Game: ({ gameId }) => <Text text={titleOf(gameId)} />,
          Matches: ({ matches }) => matches,
          Rating: ({ value }) => <b>{value}</b>,
        }}
      />
      {ratings.length === 0 && <p class="empty">This player has finished no rated match.</p>}
    </section>
  );
}

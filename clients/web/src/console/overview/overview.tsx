// The first screen: how the service stands, and the ways to a player or a match.

import { useEffect, useState } from "preact/hooks";
import { titleOf } from "../../api/catalog";
import { explain } from "../../ui/explain";
import { Action } from "../../ui/action";
import { loadOverview, overview } from "../admin";
import { MatchList } from "../match/list";
import { Grid } from "../parts/grid";
import { Text } from "../parts/text";
import { Title } from "../parts/title";
import type { GetOverviewResponse } from "parlor-client/admin";
import { FindMatch, FindPlayer } from "./find";

export function Overview() {
  const [refreshes, setRefreshes] = useState(0);
  const [problem, setProblem] = useState("");
  const count = () =>
    loadOverview().then(
      () => setProblem(""),
      (error: unknown) => setProblem(explain(error)),
    );
  useEffect(() => void count(), []);
  const refresh = () => {
    setRefreshes(refreshes + 1);
    return count();
  };
  const counts = overview.value;
  if (!counts) return null;
  return (
    <>
      <Title text="Overview">
        <Action run={refresh}>Refresh</Action>
      </Title>
      {problem && (
        <p class="note bad" role="alert">
          These counts are old. {problem}
        </p>
      )}
      <div class="columns">
        <div class="stack">
          <FindPlayer />
          <FindMatch />
        </div>
        <div class="stack">
          <Games {...counts} />
          <OpenReports {...counts} />
          <Backlog {...counts} />
        </div>
      </div>
      <MatchList title="Matches" version={refreshes} />
    </>
  );
}

function Count({ count, href, label }: { count: number; href: string; label: string }) {
  const text = count.toLocaleString("en-GB");
  if (count === 0) return <span class="empty">0</span>;
  return (
    <a class="name" href={href} aria-label={`${text} ${label}`}>
      {text}
    </a>
  );
}

function Games({ matchCounts }: GetOverviewResponse) {
  const link = (gameId: string, state: "running" | "waiting", count: number) => (
    <Count
      count={count}
      href={`#/?${new URLSearchParams({ game: gameId, state }).toString()}`}
      label={`${state} in ${titleOf(gameId)}`}
    />
  );
  return (
    <section class="card stack">
      <h2>Right now</h2>
      <Grid
        compact
        label="Matches that are not over"
        rows={matchCounts}
        columns={{
          Game: ({ gameId }) => <Text text={titleOf(gameId)} />,
          Running: ({ gameId, running }) => link(gameId, "running", running),
          Waiting: ({ gameId, waiting }) => link(gameId, "waiting", waiting),
        }}
      />
    </section>
  );
}

function OpenReports({ openReports }: GetOverviewResponse) {
  return (
    <section class="card title" aria-label="Open reports">
      <h2>Reports</h2>
      {openReports > 0 ? (
        <p>
          <Count count={openReports} href="#/reports" label="open reports" /> open
        </p>
      ) : (
        <p class="empty">None open</p>
      )}
    </section>
  );
}

function Backlog({ webhooksOn, waitingDeliveries, failedDeliveries }: GetOverviewResponse) {
  return (
    <section class="card title" aria-label="Webhook backlog">
      <h2>Webhooks</h2>
      {waitingDeliveries + failedDeliveries > 0 ? (
        <p>
          <Count count={waitingDeliveries} href="#/deliveries?state=waiting" label="waiting webhooks" /> waiting ·{" "}
          <Count count={failedDeliveries} href="#/deliveries?state=failed" label="failed webhooks" /> failed
        </p>
      ) : (
        <p class="empty">{webhooksOn ? "All delivered" : "Turned off"}</p>
      )}
    </section>
  );
}

// What the keys have done.

import { useState } from "preact/hooks";
import { PagesEnd, usePages } from "../ui/pages";
import { admin } from "./admin";
import { Grid } from "./parts/grid";
import { Id, MatchLink, PlayerLink, Text } from "./parts/text";
import { Time } from "./parts/time";
import { Title } from "./parts/title";

const PAGE_SIZE = 50;

function DeliveryLink({ id }: { id: string }) {
  return (
    <a href="#/deliveries">
      <code>{id}</code>
    </a>
  );
}

function ReportLink({ id }: { id: string }) {
  return (
    <a href="#/reports?state=resolved">
      <code>{id}</code>
    </a>
  );
}

/** Each method in words, and the link to its target. Any other is shown as the server names it. */
const METHODS = new Map<string, [deed: string, Link: typeof MatchLink]>([
  ["EnsurePlayer", ["Register a player", PlayerLink]],
  ["IssueSession", ["Sign a player in", PlayerLink]],
  ["EditPlayer", ["Edit a player", PlayerLink]],
  ["BanPlayer", ["Ban a player", PlayerLink]],
  ["UnbanPlayer", ["Lift a ban", PlayerLink]],
  ["ExportPlayer", ["Export a player", PlayerLink]],
  ["ErasePlayer", ["Erase a player", PlayerLink]],
  ["ArrangeMatch", ["Arrange a match", MatchLink]],
  ["InspectMatch", ["Reveal a match’s secrets", MatchLink]],
  ["EndMatch", ["End a match", MatchLink]],
  ["ResolveReport", ["Resolve a report", ReportLink]],
  ["Redeliver", ["Redeliver a webhook", DeliveryLink]],
  ["Backup", ["Take a backup", Id]],
]);

export function AuditLog() {
  const [version, setVersion] = useState(0);
  const pages = usePages(
    async (pageToken) => {
      const page = await admin.listAuditEntries({ pageSize: PAGE_SIZE, pageToken });
      return [page.entries, page.nextPageToken];
    },
    PAGE_SIZE,
    [version],
  );
  return (
    <>
      <Title text="Audit log">
        <button type="button" onClick={() => setVersion(version + 1)}>
          Refresh
        </button>
      </Title>
      <section class="card stack">
        <p class="empty">
          What each key set out to do in the last 90 days, newest first. An entry is written first, so the deed itself
          may have failed.
        </p>
        <Grid
          label="Audit log"
          rows={pages.items}
          columns={{
            When: ({ time }) => <Time time={time} />,
            Key: ({ keyName }) => <Text text={keyName} />,
            Action: ({ method }) => <span title={method}>{METHODS.get(method)?.[0] ?? method}</span>,
            Target: ({ method, target }) => {
              const Link = METHODS.get(method)?.[1] ?? Id;
              return target && <Link id={target} />;
            },
          }}
        />
        <PagesEnd pages={pages} empty="Nothing has been done yet." />
      </section>
    </>
  );
}

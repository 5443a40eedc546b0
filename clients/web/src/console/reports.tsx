// What players have reported, each with its chat, and what staff can do about it.

import { useState } from "preact/hooks";
import { Action } from "../ui/action";
import { Opener } from "../ui/dialog";
import { PagesEnd, usePages } from "../ui/pages";
import { tell } from "../ui/toast";
import { admin } from "./admin";
import { Filter } from "./parts/filter";
import { PlayerLink, Text } from "./parts/text";
import { Time } from "./parts/time";
import { Title } from "./parts/title";
import { BanDialog } from "./player/ban";
import { type Report, ReportState } from "parlor-client/admin";
import { matchAddress, param } from "./route";

const PAGE_SIZE = 10;

export function Reports() {
  const [version, setVersion] = useState(0);
  const refresh = () => setVersion((before) => before + 1);
  const state = param("state") === "resolved" ? ReportState.RESOLVED : ReportState.OPEN;
  return (
    <>
      <Title text="Reports">
        <Filter
          name="state"
          label="State"
          choices={[
            ["", "Open"],
            ["resolved", "Resolved"],
          ]}
        />
        <button type="button" onClick={refresh}>
          Refresh
        </button>
      </Title>
      <List key={state} state={state} version={version} onChange={refresh} />
    </>
  );
}

function List({ state, version, onChange }: { state: ReportState; version: number; onChange: () => void }) {
  const pages = usePages(
    async (pageToken) => {
      const page = await admin.listReports({ state, pageSize: PAGE_SIZE, pageToken });
      return [page.reports, page.nextPageToken];
    },
    PAGE_SIZE,
    [version],
  );
  return (
    <>
      {pages.items?.map((report) => (
        <Card key={report.id} report={report} onChange={onChange} />
      ))}
      <PagesEnd pages={pages} empty="There are no reports in this state." />
    </>
  );
}

function Card({ report, onChange }: { report: Report; onChange: () => void }) {
  const player = report.players.find(({ id }) => id === report.playerId);
  const resolve = () => admin.resolveReport({ reportId: report.id }).then(onChange);
  const afterBan = async (banning: Promise<unknown>) => {
    await banning;
    await resolve();
    tell("The player is banned, and the report is resolved.");
  };
  return (
    <article class="card stack report" aria-label="Report">
      <header class="title">
        <h2>
          <Who report={report} id={report.playerId} />
        </h2>
        <div class="row">
          {player && (
            <Opener text="Ban" dialog={(close) => <BanDialog player={player} change={afterBan} onClose={close} />} />
          )}
          {report.state === ReportState.OPEN && <Action run={resolve}>Resolve</Action>}
        </div>
      </header>
      <p class="empty">
        Reported by <Who report={report} id={report.reporterId} />, <Time time={report.createTime} />
        {report.matchId && [
          ", in ",
          <a key="match" href={matchAddress(report.matchId)}>
            a match
          </a>,
        ]}
        {report.resolveTime && (
          <>
            . Resolved by <Text text={report.resolvedBy} />, <Time time={report.resolveTime} />
          </>
        )}
      </p>
      {report.text && (
        <blockquote>
          <Text text={report.text} />
        </blockquote>
      )}
      {report.chat.length > 0 && <Chat report={report} />}
    </article>
  );
}

function Chat({ report }: { report: Report }) {
  return (
    <ol class="chat" aria-label="Chat" tabIndex={0}>
      {report.chat.map(({ number, playerId, text, time }) => (
        <li key={number} class={playerId === report.playerId ? "reported" : undefined}>
          <small>
            <Who report={report} id={playerId} />
            {playerId === report.playerId && " (reported)"} · <Time time={time} />
          </small>
          <Text text={text} />
        </li>
      ))}
    </ol>
  );
}

function Who({ report, id }: { report: Report; id: string }) {
  const player = report.players.find((one) => one.id === id);
  return player ? <PlayerLink id={id} name={player.displayName} /> : <i>an erased player</i>;
}

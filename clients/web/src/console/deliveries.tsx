// The webhooks that have not reached the studio's backend.

import { useState } from "preact/hooks";
import { titleOf } from "../api/catalog";
import { Action } from "../ui/action";
import { PagesEnd, usePages } from "../ui/pages";
import { tell } from "../ui/toast";
import { counted } from "../ui/words";
import { admin, overview } from "./admin";
import { Filter } from "./parts/filter";
import { Grid } from "./parts/grid";
import { Id, PlayerLink, Text } from "./parts/text";
import { Time } from "./parts/time";
import { Title } from "./parts/title";
import { type Delivery, DeliveryState } from "parlor-client/admin";
import { matchAddress, param } from "./route";

const PAGE_SIZE = 25;
const STATES = new Map([
  ["waiting", DeliveryState.WAITING],
  ["failed", DeliveryState.FAILED],
]);

export function Deliveries() {
  const [version, setVersion] = useState(0);
  const refresh = () => setVersion((before) => before + 1);
  const state = STATES.get(param("state"));
  return (
    <>
      <Title text="Webhooks">
        <Filter
          name="state"
          label="State"
          choices={[
            ["", "Waiting or failed"],
            ["waiting", "Waiting"],
            ["failed", "Failed"],
          ]}
        />
        <button type="button" onClick={refresh}>
          Refresh
        </button>
      </Title>
      {!overview.value?.webhooksOn && <p class="note">Webhooks are turned off on this server, so it sends none.</p>}
      <section class="card stack">
        <p class="empty">
          Messages that your backend has not taken yet, oldest first. Those that wait are tried again by themselves.
        </p>
        <List key={state} state={state} version={version} onChange={refresh} />
      </section>
    </>
  );
}

function List({ state, version, onChange }: { state?: DeliveryState; version: number; onChange: () => void }) {
  const pages = usePages(
    async (pageToken) => {
      const page = await admin.listDeliveries({ state, pageSize: PAGE_SIZE, pageToken });
      return [page.deliveries, page.nextPageToken];
    },
    PAGE_SIZE,
    [version],
  );
  const redeliver = async (deliveryId: string) => {
    await admin.redeliver({ deliveryId }).finally(onChange);
    tell("It is being sent again. Refresh to see whether it has arrived.");
  };
  return (
    <>
      <Grid
        label="Deliveries"
        rows={pages.items}
        keyOf={({ id }) => id}
        columns={{
          Webhook: ({ id, type }) => (
            <>
              <b>{type}</b>
              <small>
                <Id id={id} />
              </small>
            </>
          ),
          About: (delivery) => <About {...delivery} />,
          Happened: ({ createTime }) => <Time time={createTime} />,
          State: (delivery) => <Standing {...delivery} />,
          "Last error": ({ lastError }) => <Text text={lastError} />,
          "": ({ id }) => <Action run={() => redeliver(id)}>Redeliver</Action>,
        }}
      />
      <PagesEnd
        pages={pages}
        empty={state ? "There are none in this state." : "Nothing waits, and nothing has failed."}
      />
    </>
  );
}

function About({ data }: Delivery) {
  return (
    <>
      {data?.match && (
        <a href={matchAddress(data.match.id)}>
          <Text text={titleOf(data.match.gameId)} />
        </a>
      )}
      <small>
        {data?.players.map(({ playerId, subject }, index) => [
          index > 0 && ", ",
          <PlayerLink key={playerId} id={playerId} name={subject} />,
        ])}
      </small>
    </>
  );
}

function Standing({ state, attempts, nextAttemptTime }: Delivery) {
  return (
    <>
      {state === DeliveryState.FAILED ? <span class="tag bad">Failed</span> : <span class="tag hot">Waiting</span>}
      <small class="aside">{counted(attempts, "try", "tries")}</small>
      {nextAttemptTime && (
        <small>
          Next: <Time time={nextAttemptTime} />
        </small>
      )}
    </>
  );
}

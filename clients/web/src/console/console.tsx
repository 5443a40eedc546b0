// The frame around every screen.

import { useEffect } from "preact/hooks";
import { Toasts } from "../ui/toast";
import { loadOverview, overview, signOut } from "./admin";
import { AuditLog } from "./audit-log";
import { Deliveries } from "./deliveries";
import { secret } from "./key";
import { MatchScreen } from "./match/match";
import { Overview } from "./overview/overview";
import { Pending, useLoaded } from "./parts/loading";
import { Text } from "./parts/text";
import { TIME_ZONE } from "./parts/time";
import { PlayerScreen } from "./player/player";
import { Reports } from "./reports";
import { route } from "./route";
import { SignIn } from "./sign-in";

const SECTIONS = { "": "Overview", reports: "Reports", deliveries: "Webhooks", audit: "Audit log" };

export function Console() {
  const { screen, id } = route.value;
  const signedIn = Boolean(secret.value);
  useEffect(() => {
    scrollTo(0, 0);
    document.querySelector<HTMLElement>(signedIn ? "main" : "main input")?.focus({ preventScroll: true });
  }, [screen, id, signedIn]);

  return (
    <>
      <header class="masthead">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width={30} height={30} />
          <span>Parlor console</span>
        </a>
        {signedIn && (
          <nav aria-label="Sections">
            {Object.entries(SECTIONS).map(([path, name]) => (
              <a key={path} href={`#/${path}`} aria-current={screen === path ? "page" : undefined}>
                {name}
              </a>
            ))}
          </nav>
        )}
        {signedIn && <Account />}
      </header>
      <main class="stack" tabIndex={-1}>
        {!signedIn ? <SignIn /> : overview.value ? <Screen /> : <CheckingKey />}
      </main>
      <footer>
        {overview.value && `Parlor ${overview.value.version} · Times are in ${TIME_ZONE} · `}
        <a href="licenses.txt">Licences</a>
      </footer>
      <Toasts />
    </>
  );
}

function Account() {
  const { keyName, staff } = overview.value ?? {};
  return (
    <div class="account">
      {keyName && (
        <p>
          <Text text={keyName} /> <small>{staff ? "staff key" : "full key"}</small>
        </p>
      )}
      <button type="button" onClick={() => signOut()}>
        Sign out
      </button>
    </div>
  );
}

/** After a reload, the server has to say again what the key may do. */
function CheckingKey() {
  return <Pending loading={useLoaded(loadOverview)} failure="The console cannot start" />;
}

function Screen() {
  const { screen, id } = route.value;
  switch (screen) {
    case "player":
      return <PlayerScreen key={id} playerId={id} />;
    case "match":
      return <MatchScreen key={id} matchId={id} />;
    case "reports":
      return <Reports />;
    case "deliveries":
      return <Deliveries />;
    case "audit":
      return <AuditLog />;
    default:
      return <Overview />;
  }
}

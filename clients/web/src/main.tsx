// Starts the page.

import { refusedFor } from "parlor-client";
import { render } from "preact";
import { credentials, parlor } from "./api/clients";
import { watchNotices } from "./api/notices";
import { loadOffer } from "./api/offer";
import { App } from "./app";
import { watchForHandover } from "./lobby/handover";
import { forPlayers } from "./refusals";
import { wordRefusals } from "./ui/explain";
import { ignoreDoubleTaps } from "./ui/haste";
import { complain } from "./ui/toast";

wordRefusals(forPlayers);
ignoreDoubleTaps();
watchForHandover();
loadOffer().catch(complain);
// The player may have been renamed elsewhere, or have become an account without this page hearing of it.
if (credentials.peek()) parlor.session.profile().catch(() => undefined);
watchNotices((error) => {
  // A session that has ended shows in the header by itself, and a ban has its own screen.
  if (!refusedFor(error, "TOKEN_MISSING", "TOKEN_INVALID", "TOKEN_EXPIRED", "PLAYER_BANNED")) complain(error);
});
render(<App />, document.body);

// Starts the page.

import { render } from "preact";
import { watchNotices } from "./api/notices";
import { loadOffer } from "./api/offer";
import { refusedFor } from "./api/refusal";
import { App } from "./app";
import { complain } from "./ui/toast";

loadOffer().catch(complain);
watchNotices((error) => {
  // A session that has ended shows in the header by itself, and a ban has its own screen.
  if (!refusedFor(error, "TOKEN_MISSING", "PLAYER_BANNED")) complain(error);
});
render(<App />, document.body);

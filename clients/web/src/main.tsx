// Starts the page.

import { render } from "preact";
import { loadCatalog } from "./api/catalog";
import { watchNotices } from "./api/notices";
import { refusedFor } from "./api/refusal";
import { App } from "./app";
import { complain } from "./ui/toast";

loadCatalog().catch(complain);
watchNotices((error) => {
  // A session that has ended shows in the header by itself.
  if (!refusedFor(error, "TOKEN_MISSING")) complain(error);
});
render(<App />, document.body);

// Starts the console: a page for a studio's staff, on the admin API alone.

import { render } from "preact";
import { Console } from "./console";

render(<Console />, document.body);

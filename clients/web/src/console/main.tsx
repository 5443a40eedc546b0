// Starts the console: a page for a studio's staff, on the admin API alone.

import { render } from "preact";
import { wordRefusals } from "../ui/explain";
import { Console } from "./console";
import { forStaff } from "./refusals";

wordRefusals(forStaff);
render(<Console />, document.body);

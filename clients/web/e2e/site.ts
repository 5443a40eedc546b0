// Gives a test a server, and visitors who each have a browser profile of their own.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, type TestContext } from "node:test";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { Server } from "../../typescript/test/server";

/** Generous, for a loaded machine. Nothing waits this long unless it fails. */
const PATIENCE_MS = 60_000;
/** A name for loopback that the browser does not trust, so pages get no `crypto.subtle` and the like. */
export const PLAIN_HOST = "parlor.test";

/** The first two draw the address bar's menus, in a process for each profile. The flag replaces Playwright's: the rest. */
const FEATURES_OFF = `WebUIOmniboxPopup WebUIOmniboxAimPopup AvoidUnnecessaryBeforeUnloadCheckSync
  DestroyProfileOnBrowserClose HttpsUpgrades HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter PaintHolding
  SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect
  OptimizationHints NetworkTimeServiceQuerying AimEnabled PreconnectToSearch`.split(/\s+/);

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

function launch(): Promise<Browser> {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  assert.ok(executablePath, "put chromium on PATH, or name it in CHROMIUM");
  const rules = `MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      `--disable-features=${FEATURES_OFF.join()}`,
      "--no-proxy-server",
      `--host-resolver-rules=${rules}`,
    ],
  });
}

export interface VisitOptions extends BrowserContextOptions {
  /** In place of the lobby. */
  url?: string;
  host?: string;
  paced?: boolean;
  /** For how long the page ignores a second tap. A test taps faster than any player, so by default it never does. */
  doubleTapMs?: number;
}

export interface Site {
  server: Server;
  /** Opens the lobby in a new profile, and types the name if one is given. */
  visit: (name?: string, options?: VisitOptions) => Promise<Page>;
}

/** The test fails if any page logs an error, breaks the content security policy, or opens an alert. */
export async function openSite(test: TestContext, flags = ["--rate-limits", "off"]): Promise<Site> {
  const server = new Server(flags);
  const faults: string[] = [];
  const pages: Page[] = [];
  test.after(async () => {
    await Promise.all(pages.map((page) => page.context().close()));
    await server.remove();
    assert.deepEqual(faults, []);
  });
  await server.start();

  const visit: Site["visit"] = async (
    name,
    { url = server.url, host = "127.0.0.1", paced, doubleTapMs = 0, ...options } = {},
  ) => {
    const context = await (await (browser ??= launch())).newContext({ reducedMotion: "reduce", ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("dialog", (dialog) => faults.push(`an alert: ${dialog.message()}`));
    context.on("console", (message) => {
      // The browser itself reports each connection that a killed server leaves hanging.
      const cutOff = /net::ERR_(CONNECTION_|INCOMPLETE_CHUNKED|EMPTY_RESPONSE)/.test(message.text());
      if (message.type() === "error" && !cutOff) faults.push(message.text());
    });
    if (!paced) await context.addInitScript(`if (location.host) localStorage.setItem("parlor.tempo", "0")`);
    const guard = `localStorage.setItem("parlor.doubleTapMs", "${doubleTapMs}")`;
    if (!url.startsWith(server.adminUrl)) await context.addInitScript(`if (location.host) ${guard}`);
    if (process.env.BUNDLE_FROM_DISK) {
      await context.route(/\/(app|console)\.(js|css)$/, (route) =>
        route.fulfill({ path: `../../crates/server/web-bundle${new URL(route.request().url()).pathname}` }),
      );
    }
    const page = await context.newPage();
    pages.push(page);
    await page.goto(url.replace("127.0.0.1", host));
    if (name) await page.getByLabel("Your name").fill(name);
    return page;
  };
  return { server, visit };
}

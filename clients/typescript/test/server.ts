// A real `parlor serve` on the embedded store, in a folder of its own.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const BINARY = process.env.PARLOR_BIN ?? "../../target/debug/parlor";

export class Server {
  /** The ports are picked at the first start, and kept. */
  url = "http://127.0.0.1:0";
  /** Served if the flags name a file of admin keys. */
  adminUrl = "http://127.0.0.1:0";
  readonly dataDir = mkdtempSync(join(tmpdir(), "parlor-web-"));
  private process: ChildProcess | undefined;

  constructor(private readonly flags: string[]) {}

  async start(): Promise<void> {
    const listen = this.url.replace("http://", "");
    const args = ["serve", "--listen", listen, "--data-dir", this.dataDir, "--log-level", "error", ...this.flags];
    const hasAdmin = this.flags.includes("--admin-key-file");
    if (hasAdmin) args.push("--admin-listen", this.adminUrl.replace("http://", ""));
    const child = spawn(BINARY, args, { stdio: ["ignore", "pipe", "inherit"] });
    this.process = child;
    await once(child, "spawn");
    for await (const line of createInterface(child.stdout)) {
      const url = /listening on (http:\/\/[\d.:]+)/.exec(line)?.[1];
      const adminUrl = /console on (http:\/\/[\d.:]+)/.exec(line)?.[1];
      this.url = url ?? this.url;
      this.adminUrl = adminUrl ?? this.adminUrl;
      if (hasAdmin ? adminUrl : url) return;
    }
    throw new Error("the server ended before it listened");
  }

  /** Kills the process without warning, as a crash would. */
  async kill(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.dataDir, { recursive: true, force: true });
  }
}

// The admin API, for a studio's backend and staff: a client, and the messages of parlor.admin.v1.

import { type Client, createClient, type Transport } from "@connectrpc/connect";
import { Connection, type ConnectionOptions } from "./connection.js";
import { AdminService } from "./gen/parlor/admin/v1/admin_service_pb.js";

export * from "./gen/parlor/admin/v1/admin_service_pb.js";
export * from "./gen/parlor/admin/v1/report_pb.js";
export * from "./gen/parlor/admin/v1/webhook_pb.js";

export interface AdminOptions extends ConnectionOptions {
  /** The secret of an admin key, or a function that is asked for it before each call. */
  key: string | (() => string | Promise<string>);
}

/** `server` is the admin port. Calls are retried as a player's are, and fail with a `ParlorError`. */
export function createAdminClient(server: string | Transport, options: AdminOptions): Client<typeof AdminService> {
  const { key } = options;
  const token = typeof key === "string" ? () => key.trim() : key;
  return createClient(AdminService, new Connection(server, { token }, options));
}

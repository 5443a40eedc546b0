// The package: a client, what helps to use it, and the messages and services of parlor.v1.

export { Code } from "@connectrpc/connect";
export { Client, type ClientOptions } from "./client.js";
export type { ConnectionOptions } from "./connection.js";
export { ParlorError, type Reason, refusedFor } from "./errors.js";
export { type Draw, drawsOf, seedFitsCommitment } from "./fairness.js";
export type { FollowOptions, Notice, Ticket, Update } from "./following.js";
export { jsonMove, jsonOptions, jsonValue } from "./json.js";
export type { Credentials, CredentialStore, SessionKeeper } from "./session.js";
export { afterEvent, isOver, isYourTurn, mergedInto } from "./snapshot.js";
export type { StreamOptions } from "./streams.js";

export * from "./gen/parlor/v1/chat_pb.js";
export * from "./gen/parlor/v1/error_pb.js";
export * from "./gen/parlor/v1/event_pb.js";
export * from "./gen/parlor/v1/game_pb.js";
export * from "./gen/parlor/v1/game_service_pb.js";
export * from "./gen/parlor/v1/match_pb.js";
export * from "./gen/parlor/v1/match_service_pb.js";
export * from "./gen/parlor/v1/player_pb.js";
export * from "./gen/parlor/v1/player_service_pb.js";

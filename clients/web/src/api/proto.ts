// The generated stubs of the package parlor.v1, under one name.

export * from "../gen/parlor/v1/event_pb";
export * from "../gen/parlor/v1/game_pb";
export * from "../gen/parlor/v1/game_service_pb";
export * from "../gen/parlor/v1/match_pb";
export * from "../gen/parlor/v1/match_service_pb";
export * from "../gen/parlor/v1/player_pb";
export * from "../gen/parlor/v1/player_service_pb";

-- The two views are a public interface. The tables are Parlor's own, and hold every seed and hidden piece.

-- Even IF NOT EXISTS needs the right to create schemas, which a role that was given this one may lack.
DO $$ BEGIN
  IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'parlor') THEN CREATE SCHEMA parlor; END IF;
END $$;

CREATE TABLE parlor.schema_version (version integer NOT NULL);
INSERT INTO parlor.schema_version VALUES (0);

-- `record` is the match as the store held it, and `version` is for compare-and-set. The rest is copied from `record`.
CREATE TABLE parlor.match_records (
  id uuid PRIMARY KEY,
  create_time timestamptz NOT NULL,
  end_time timestamptz NOT NULL,
  invite_code bigint NOT NULL,
  watch_code bigint NOT NULL,
  version integer NOT NULL,
  event_count integer NOT NULL,
  rated boolean NOT NULL,
  state text COLLATE "C" NOT NULL,
  end_reason text COLLATE "C" NOT NULL,
  game_id text COLLATE "C" NOT NULL,
  -- The match's place in every listing, newest first.
  sort_key bytea NOT NULL,
  labels jsonb NOT NULL,
  record bytea NOT NULL
);
CREATE INDEX ON parlor.match_records (end_time);
CREATE INDEX ON parlor.match_records (invite_code);
CREATE INDEX ON parlor.match_records (watch_code);
CREATE INDEX ON parlor.match_records (state, game_id, sort_key DESC);

-- A row for each seat, and then one for each player who has sat there and holds none.
CREATE TABLE parlor.match_seats (
  match_id uuid NOT NULL,
  player_id uuid,
  end_time timestamptz NOT NULL,
  score double precision,
  rating_change integer,
  number smallint NOT NULL,
  place smallint,
  is_seat boolean NOT NULL,
  -- It is among the player's own matches.
  mine boolean NOT NULL,
  -- The match holds the player's name.
  named boolean NOT NULL,
  game_id text COLLATE "C" NOT NULL,
  sort_key bytea NOT NULL,
  PRIMARY KEY (match_id, number)
);
CREATE INDEX ON parlor.match_seats (player_id, sort_key DESC) WHERE player_id IS NOT NULL;

-- A match's events from position `first` on, packed together.
CREATE TABLE parlor.match_logs (
  match_id uuid NOT NULL,
  first integer NOT NULL,
  events bytea NOT NULL,
  PRIMARY KEY (match_id, first)
);
ALTER TABLE parlor.match_logs ALTER events SET STORAGE EXTERNAL;

CREATE TABLE parlor.match_chats (
  match_id uuid PRIMARY KEY,
  version integer NOT NULL,
  chat bytea NOT NULL
);

CREATE VIEW parlor.matches AS
  SELECT id, game_id, state, create_time, end_time, end_reason, rated, event_count, labels FROM parlor.match_records;

CREATE VIEW parlor.match_players AS
  SELECT match_id, number::integer AS seat, player_id, place::integer, score, rating_change
  FROM parlor.match_seats WHERE is_seat

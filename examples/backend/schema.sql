CREATE TABLE IF NOT EXISTS users (
    id TEXT PRIMARY KEY,  -- Parlor knows it as the player's subject.
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    password_hash TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS entrants (
    id INTEGER PRIMARY KEY,  -- In the order of entering.
    cup INTEGER NOT NULL,
    user TEXT NOT NULL REFERENCES users,
    player_id TEXT NOT NULL,
    UNIQUE (cup, user)
);

-- A match that a cup needs. The row is written first, and Parlor is asked for the match afterwards.
CREATE TABLE IF NOT EXISTS fixtures (
    id INTEGER PRIMARY KEY,
    request_id TEXT NOT NULL UNIQUE,  -- Random, so that another database never uses the same one.
    cup INTEGER NOT NULL,
    round INTEGER NOT NULL,
    replay INTEGER NOT NULL,  -- 0 for a pair's first match.
    home INTEGER NOT NULL REFERENCES entrants,  -- Seat 0.
    away INTEGER REFERENCES entrants,  -- Seat 1, or NULL for a bye.
    match_id TEXT,  -- NULL until Parlor has answered.
    over INTEGER NOT NULL DEFAULT FALSE,
    winner INTEGER REFERENCES entrants  -- Who goes through. NULL if it is replayed, or if neither can play.
);
CREATE INDEX IF NOT EXISTS fixtures_by_round ON fixtures (cup, round);
CREATE INDEX IF NOT EXISTS fixtures_to_arrange ON fixtures (id) WHERE match_id IS NULL AND NOT over;

-- The reminders that have been pushed for fixtures that are not over.
CREATE TABLE IF NOT EXISTS pushes (
    fixture INTEGER NOT NULL REFERENCES fixtures,
    webhook_id TEXT NOT NULL,
    PRIMARY KEY (fixture, webhook_id)
);

"""The rules of a knockout cup. They change only the database, within the caller's transaction."""

import logging
import uuid
from sqlite3 import Connection, Row

from werkzeug.exceptions import Conflict, NotFound

from api import Json

MOST_REPLAYS = 2

log = logging.getLogger("backend")


def enter(db: Connection, cup: int, user: str, player_id: str, size: int) -> None:
    """Enters a user, once. The cup begins when it is full."""
    if db.execute("SELECT 1 FROM entrants WHERE cup = ? AND user = ?", (cup, user)).fetchone():
        return
    if db.execute("SELECT 1 FROM fixtures WHERE cup = ?", (cup,)).fetchone():
        raise Conflict(f"cup {cup} has begun: enter another")
    db.execute("INSERT INTO entrants (cup, user, player_id) VALUES (?, ?, ?)", (cup, user, player_id))
    entrants = _entrants(db, cup)
    if len(entrants) >= size:
        _begin_round(db, cup, 1, entrants)


def open_fixture(db: Connection, request_id: str) -> Row | None:
    """The fixture, unless it is over or not ours."""
    found: Row | None = db.execute("SELECT * FROM fixtures WHERE request_id = ? AND NOT over", (request_id,)).fetchone()
    return found


def record_result(db: Connection, fixture: Row, match_id: str, places: list[int]) -> None:
    """Takes a match's places by seat: equal for a draw, and none if it was aborted."""
    db.execute("UPDATE fixtures SET match_id = ? WHERE id = ?", (match_id, fixture["id"]))
    home, away = fixture["home"], fixture["away"]
    if places and places[0] != places[1]:
        winner, loser = (home, away) if places[0] < places[1] else (away, home)
        settle(db, fixture, winner, f"{name(db, winner)} beats {name(db, loser)}")
    elif fixture["replay"] < MOST_REPLAYS:
        _add_fixture(db, fixture["cup"], fixture["round"], away, home, fixture["replay"] + 1)
        settle(db, fixture, None, f"{name(db, home)} and {name(db, away)} have no winner, and play again")
    else:
        first = min(home, away)
        settle(db, fixture, first, f"no winner again: {name(db, first)} entered first, and goes through")


def settle(db: Connection, fixture: Row, winner: int | None, news: str) -> None:
    """Closes a fixture. The last one of a round begins the next."""
    cup, round_ = fixture["cup"], fixture["round"]
    db.execute("UPDATE fixtures SET over = TRUE, winner = ? WHERE id = ?", (winner, fixture["id"]))
    db.execute("DELETE FROM pushes WHERE fixture = ?", (fixture["id"],))
    log.info("cup %d, round %d: %s", cup, round_, news)
    match _winners(db, cup, round_):
        case None:
            pass
        case []:
            log.info("cup %d: nobody is left to win it", cup)
        case [champion]:
            log.info("cup %d: %s is the champion", cup, name(db, champion))
        case winners:
            _begin_round(db, cup, round_ + 1, winners)


def describe(db: Connection, cup: int) -> Json:
    entrants = _entrants(db, cup)
    if not entrants:
        raise NotFound(f"nobody has entered cup {cup}")
    fixtures = db.execute("SELECT * FROM fixtures WHERE cup = ? ORDER BY id", (cup,)).fetchall()
    winners = _winners(db, cup, fixtures[-1]["round"]) if fixtures else None
    return {
        "entrants": [name(db, entrant) for entrant in entrants],
        "fixtures": [
            {
                "round": fixture["round"],
                "seats": [name(db, seat) for seat in (fixture["home"], fixture["away"]) if seat],
                "match_id": fixture["match_id"],
                "winner": fixture["winner"] and name(db, fixture["winner"]),
            }
            for fixture in fixtures
        ],
        "over": winners is not None,
        "champion": name(db, winners[0]) if winners else None,
    }


def name(db: Connection, entrant: int) -> str:
    query = "SELECT name FROM users JOIN entrants ON entrants.user = users.id WHERE entrants.id = ?"
    return str(db.execute(query, (entrant,)).fetchone()["name"])


def _entrants(db: Connection, cup: int) -> list[int]:
    return [row["id"] for row in db.execute("SELECT id FROM entrants WHERE cup = ? ORDER BY id", (cup,))]


def _winners(db: Connection, cup: int, round_: int) -> list[int] | None:
    """Who goes through, or None while the round is being played."""
    fixtures = db.execute("SELECT * FROM fixtures WHERE cup = ? AND round = ? ORDER BY id", (cup, round_)).fetchall()
    if not all(fixture["over"] for fixture in fixtures):
        return None
    return [fixture["winner"] for fixture in fixtures if fixture["winner"]]


def _begin_round(db: Connection, cup: int, round_: int, entrants: list[int]) -> None:
    # The last in line gets the bye. Its row comes first, which puts it first in the next line: no two byes running.
    if len(entrants) % 2:
        bye = entrants[-1]
        query = "UPDATE fixtures SET over = TRUE, winner = home WHERE request_id = ?"
        db.execute(query, (_add_fixture(db, cup, round_, bye, None),))
        log.info("cup %d, round %d: %s has a bye", cup, round_, name(db, bye))
    for home, away in zip(entrants[::2], entrants[1::2], strict=False):
        _add_fixture(db, cup, round_, home, away)


def _add_fixture(db: Connection, cup: int, round_: int, home: int, away: int | None, replay: int = 0) -> str:
    request_id = str(uuid.uuid4())
    query = "INSERT INTO fixtures (request_id, cup, round, replay, home, away) VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(query, (request_id, cup, round_, replay, home, away))
    return request_id

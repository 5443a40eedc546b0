"""Asks Parlor for a match for each fixture that has none. The fixtures are an outbox: a failure loses nothing."""

import logging
import threading
from sqlite3 import Row

import cups
from api import ParlorError, Service
from database import Database

TO_ARRANGE = """
    SELECT fixtures.*, home.player_id AS home_player, away.player_id AS away_player
    FROM fixtures JOIN entrants AS home ON home.id = fixtures.home JOIN entrants AS away ON away.id = fixtures.away
    WHERE match_id IS NULL AND NOT over ORDER BY fixtures.id
"""
RETRY_SECONDS = 5

log = logging.getLogger("backend")


class Arranger:
    def __init__(self, database: Database, admin: Service, game_id: str, turn_seconds: int) -> None:
        self._database = database
        self._admin = admin
        self._game_id = game_id
        self._turn_seconds = turn_seconds
        self._woken = threading.Event()

    def wake(self) -> None:
        """Says that a transaction may have added fixtures."""
        self._woken.set()

    def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                self.arrange_all()
            except Exception:
                log.exception("arranging failed, and will be tried again")
            self._woken.wait(RETRY_SECONDS)

    def arrange_all(self) -> None:
        with self._database.transaction() as db:
            fixtures = db.execute(TO_ARRANGE).fetchall()
        for fixture in fixtures:
            try:
                self._arrange(fixture)
            except ParlorError as error:
                log.warning("cup %d: a match has to wait: %s", fixture["cup"], error)
                if not error.reason:
                    return

    def _arrange(self, fixture: Row) -> None:
        try:
            match = self._admin.call(
                "ArrangeMatch",
                game_id=self._game_id,
                seats=[{"player_id": fixture["home_player"]}, {"player_id": fixture["away_player"]}],
                settings={
                    "access": "ACCESS_INVITED",
                    "turn_timeout": f"{self._turn_seconds}s",
                    "on_timeout": "ON_TIMEOUT_FORFEIT",
                },
                # Webhooks carry the labels. They find the fixture even if they come before this call's answer.
                labels={"cup": str(fixture["cup"]), "fixture": fixture["request_id"]},
                # Asking again, after a lost answer or a crash, gives the same match.
                request_id=fixture["request_id"],
            )["match"]
        except ParlorError as error:
            if error.reason not in ("PLAYER_BANNED", "PLAYER_NOT_FOUND"):
                raise
            self._walk_over(fixture)
            return
        with self._database.transaction() as db:
            db.execute("UPDATE fixtures SET match_id = ? WHERE id = ?", (match["id"], fixture["id"]))
            home, away = cups.name(db, fixture["home"]), cups.name(db, fixture["away"])
            log.info("cup %d, round %d: %s plays %s in %s", fixture["cup"], fixture["round"], home, away, match["id"])

    def _walk_over(self, fixture: Row) -> None:
        able = [fixture[side] for side in ("home", "away") if self._can_play(fixture[f"{side}_player"])]
        if len(able) == 2:  # The ban has just ended.
            return
        with self._database.transaction() as db:
            if cups.open_fixture(db, fixture["request_id"]):
                winner = able[0] if able else None
                news = f"{cups.name(db, winner)} has a walkover" if winner else "neither of a pair can play"
                cups.settle(db, fixture, winner, news)
        self.wake()

    def _can_play(self, player_id: str) -> bool:
        try:
            return "ban" not in self._admin.call("InspectPlayer", player_id=player_id)
        except ParlorError as error:
            if error.reason != "PLAYER_NOT_FOUND":
                raise
            return False

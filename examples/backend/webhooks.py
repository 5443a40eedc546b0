"""What the backend does with Parlor's webhooks. Each comes at least once, and in any order."""

import logging
from sqlite3 import Connection

import cups
from api import Json

log = logging.getLogger("backend")


def handle(db: Connection, webhook_id: str, body: Json) -> None:
    """Takes a webhook whose signature has been checked. Types that it does not know are ignored."""
    match = body["data"].get("match", {})
    fixture = cups.open_fixture(db, match.get("labels", {}).get("fixture", ""))
    if not fixture:
        return  # No match of a cup, a result that we have already, or a reminder that the result has overtaken.

    if body["type"] == "match.ended":
        cups.record_result(db, fixture, match["id"], match["outcome"].get("places", []))
    elif body["type"] == "turn.waiting":
        # A push leaves no state that would show a repeat, so we keep the id, which is the same on every try.
        is_new = db.execute("INSERT OR IGNORE INTO pushes VALUES (?, ?)", (fixture["id"], webhook_id)).rowcount
        if is_new:
            for player in body["data"]["players"]:
                push(db, player.get("subject", ""), f"your turn in cup {fixture['cup']}")


def push(db: Connection, user_id: str, text: str) -> None:
    """A real backend would queue this for APNs or FCM here, in the same transaction."""
    if user := db.execute("SELECT name FROM users WHERE id = ?", (user_id,)).fetchone():
        log.info("push to %s: %s", user["name"], text)

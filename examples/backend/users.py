"""The studio's own users. Parlor never sees their passwords."""

import re
import uuid
from dataclasses import dataclass

from werkzeug.exceptions import BadRequest, Conflict, Unauthorized
from werkzeug.security import check_password_hash, generate_password_hash

from api import Service
from database import Database


@dataclass(frozen=True)
class User:
    id: str
    name: str


def sign_up(database: Database, name: str, password: str) -> User:
    # Names appear in the log, so they hold nothing that a terminal would obey.
    if not re.fullmatch(r"[A-Za-z0-9_]{1,32}", name):
        raise BadRequest("a name has 1 to 32 of A-Z, a-z, 0-9 and _")
    if not 8 <= len(password) <= 256:
        raise BadRequest("a password has 8 to 256 characters")
    user, password_hash = User(str(uuid.uuid4()), name), generate_password_hash(password, "scrypt")
    with database.transaction() as db:
        if not db.execute("INSERT OR IGNORE INTO users VALUES (?, ?, ?)", (user.id, name, password_hash)).rowcount:
            raise Conflict("that name is taken")
    return user


def sign_in(database: Database, name: str, password: str) -> User:
    with database.transaction() as db:
        row = db.execute("SELECT * FROM users WHERE name = ?", (name,)).fetchone()
    if not row or not check_password_hash(row["password_hash"], password):
        raise Unauthorized("wrong name or password")
    return User(row["id"], row["name"])


def player_id(admin: Service, user: User) -> str:
    """The user's player in Parlor, made at the first call. The subject is our id, which never changes hands."""
    return str(admin.call("EnsurePlayer", subject=user.id, display_name=user.name)["player"]["id"])

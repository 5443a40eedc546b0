"""A studio's backend for Parlor: it signs its own users in, and runs knockout cups."""

import argparse
import logging
import re
import socket
import sqlite3
import sys
import threading
from pathlib import Path

import waitress
from standardwebhooks import Webhook

from api import ADMIN, Service
from arranger import Arranger
from database import Database
from routes import create_app

# Far more than a webhook about two seats takes. A larger body gets a 413 before it is read.
MAX_BODY_BYTES = 256 * 1024


def read_settings() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--port", type=int, default=8000, help="where to listen on 127.0.0.1; 0 takes a free one")
    parser.add_argument("--admin-url", default="http://127.0.0.1:50052", help="Parlor's admin port")
    parser.add_argument("--admin-secret-file", type=Path, default="admin.secret", help="the secret of an admin key")
    parser.add_argument("--webhook-secret-file", type=Path, default="webhook.secret", help="what Parlor signs with")
    parser.add_argument("--database", type=Path, default="backend.db", help="the SQLite file")
    parser.add_argument("--game", default="tic_tac_toe", help="the id of a game for two")
    parser.add_argument("--cup-size", type=int, default=4, help="how many entrants begin a cup, from 2 to 256")
    parser.add_argument("--turn-seconds", type=int, default=300, help="the time for a move, up to 14 days")
    settings = parser.parse_args()
    for flag, least, most in (("port", 0, 65535), ("cup-size", 2, 256), ("turn-seconds", 1, 14 * 24 * 3600)):
        if not least <= getattr(settings, flag.replace("-", "_")) <= most:
            parser.error(f"--{flag} must be from {least} to {most}")
    return settings


def read_secret(path: Path, pattern: bytes, form: str) -> str:
    """Secrets come from files, as a command line is there for all to see. No error repeats one."""
    secret = path.read_bytes().strip()
    if not re.fullmatch(pattern, secret):
        raise ValueError(f"{path} must hold one line: {form}")
    return secret.decode()


def main() -> None:
    settings = read_settings()
    logging.basicConfig(stream=sys.stdout, format="%(message)s", level=logging.ERROR)
    log = logging.getLogger("backend")
    log.setLevel(logging.INFO)

    secret = read_secret(settings.admin_secret_file, rb"[!-9;-~]{32,}", "an admin key's secret, without its name")
    admin = Service(settings.admin_url, ADMIN, secret)
    verifier = Webhook(read_secret(settings.webhook_secret_file, rb"whsec_[A-Za-z0-9+/]{32,}=*", "whsec_ and base64"))
    database = Database(settings.database)
    arranger = Arranger(database, admin, settings.game, settings.turn_seconds)
    app = create_app(database, admin, verifier, arranger, settings.cup_size)

    listener = socket.create_server(("127.0.0.1", settings.port))
    log.info("backend listening on http://%s:%d", *listener.getsockname())
    threading.Thread(target=arranger.run, daemon=True).start()
    waitress.serve(app, sockets=[listener], threads=8, max_request_body_size=MAX_BODY_BYTES)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, sqlite3.Error) as error:
        sys.exit(f"error: {error}")

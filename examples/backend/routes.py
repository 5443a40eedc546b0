"""The backend's own HTTP API: four calls for its users' apps, and one for Parlor."""

import logging

from flask import Flask, request
from flask.typing import ResponseReturnValue
from standardwebhooks import Webhook, WebhookVerificationError
from werkzeug.exceptions import HTTPException, Unauthorized

import cups
import users
import webhooks
from api import Json, ParlorError, Service
from arranger import Arranger
from database import Database

log = logging.getLogger("backend")


def create_app(database: Database, admin: Service, verifier: Webhook, arranger: Arranger, cup_size: int) -> Flask:
    app = Flask(__name__)

    @app.post("/users")
    def sign_up() -> Json:
        return {"name": users.sign_up(database, *credentials()).name}

    @app.post("/sessions")
    def sign_in() -> Json:
        """With this session, the user's app plays on Parlor directly, and refreshes there too."""
        user = users.sign_in(database, *credentials())
        return admin.call("IssueSession", player_id=users.player_id(admin, user))

    @app.post("/cups/<int(max=999999):cup>/entrants")
    def enter(cup: int) -> Json:
        user = users.sign_in(database, *credentials())
        player_id = users.player_id(admin, user)
        with database.transaction() as db:
            cups.enter(db, cup, user.id, player_id, cup_size)
        arranger.wake()
        return show(cup)

    @app.get("/cups/<int(max=999999):cup>")
    def show(cup: int) -> Json:
        with database.transaction() as db:
            return cups.describe(db, cup)

    @app.post("/webhooks")
    def receive() -> ResponseReturnValue:
        # The signature is over the bytes as they came, so nothing may parse them first.
        try:
            body = verifier.verify(request.get_data(), dict(request.headers))
        except WebhookVerificationError as error:
            log.warning("a webhook was refused: %s", error)
            raise Unauthorized("the webhook's signature is wrong or too old") from error
        with database.transaction() as db:
            webhooks.handle(db, request.headers["webhook-id"], body)
        arranger.wake()
        # Only after the commit: a 2xx ends Parlor's tries, and a crash before it brings the webhook again.
        return "", 204

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> ResponseReturnValue:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(ParlorError)
    def explain(error: ParlorError) -> ResponseReturnValue:
        if error.reason == "PLAYER_BANNED":
            return {"error": "you are banned"}, 403
        log.warning("Parlor: %s", error)
        return {"error": "the game server is not available: try again"}, 503

    return app


def credentials() -> tuple[str, str]:
    given = request.authorization
    if not given or given.type != "basic":
        raise Unauthorized("send a name and a password by Basic authentication, as `curl -u NAME:PASSWORD` does")
    return given.username or "", given.password or ""

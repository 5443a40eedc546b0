"""Signing up and in."""

import pytest

from api import Service
from conftest import PASSWORD


def test_a_user_gets_a_session_that_parlor_accepts_and_refreshes(backend, parlor):
    backend.post("/users", "Ada")
    session = backend.post("/sessions", "ada").json["session"]
    players = Service(parlor.url, "parlor.v1.PlayerService", session["accessToken"])
    assert players.call("GetPlayer")["player"] == {"id": backend.player_id("Ada"), "displayName": "Ada"}
    assert players.call("RefreshSession", refresh_token=session["refreshToken"])["session"]["accessToken"]


def test_only_the_right_password_signs_in_and_only_its_hash_is_kept(backend):
    backend.post("/users", "Ada")
    assert backend.post("/users", "ADA", "another password").status_code == 409
    assert backend.post("/sessions", "Ada", "another password").status_code == 401
    assert backend.post("/sessions", "Bob").status_code == 401
    assert backend.http.post("/sessions").status_code == 401
    stored = backend.path.read_bytes()
    assert b"scrypt:" in stored
    assert PASSWORD.encode() not in stored


@pytest.mark.parametrize(
    ("name", "password"), [("", PASSWORD), ("a" * 33, PASSWORD), ("Ada\n", PASSWORD), ("Ada", "short")]
)
def test_a_bad_name_or_password_is_refused_with_the_rule(backend, name, password):
    response = backend.post("/users", name, password)
    assert response.status_code == 400
    assert " has " in response.json["error"]


@pytest.mark.usefixtures("cheap_hashes")
def test_a_banned_user_is_told_so(backend, parlor):
    backend.post("/users", "Ada")
    backend.post("/sessions", "Ada")
    parlor.admin.call("BanPlayer", player_id=backend.player_id("Ada"))
    assert backend.post("/sessions", "Ada").status_code == 403

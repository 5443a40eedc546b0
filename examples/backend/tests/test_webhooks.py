"""Webhooks that are repeated, late, foreign or forged."""

from datetime import UTC, datetime, timedelta

import pytest

pytestmark = pytest.mark.usefixtures("cheap_hashes")


def pushes(caplog):
    return [message for message in caplog.messages if message.startswith("push")]


@pytest.mark.parametrize("places", [[1, 2], [1, 1]], ids=["won", "drawn"])
def test_a_repeated_result_counts_once_also_after_a_restart(backend, parlor, places):
    backend.begin_cup("Ada", "Bob", "Cleo")
    ended = parlor.end(backend.arrange()["match_id"], places)
    assert backend.deliver(ended) == 204
    once = backend.cup()
    assert len(once["fixtures"]) == 3
    backend.start()
    assert backend.deliver(ended) == 204
    assert backend.cup() == once


def test_a_reminder_is_pushed_once_and_not_after_the_result(backend, parlor, caplog):
    backend.begin_cup("Ada", "Bob")
    fixture = backend.arrange()
    waiting = parlor.delivery("turn.waiting", fixture["match_id"])
    assert backend.deliver(waiting) == 204
    backend.start()
    assert backend.deliver(waiting) == 204
    backend.decide(fixture, [1, 2])
    assert backend.deliver(waiting | {"id": "one that was held up"}) == 204
    assert pushes(caplog) == ["push to Ada: your turn in cup 1"]


def test_a_webhook_that_is_none_of_its_business_is_acknowledged(backend, parlor):
    backend.begin_cup("Ada", "Bob")
    started = parlor.delivery("match.started", backend.arrange()["match_id"])
    seats = [{"player_id": backend.player_id(name)} for name in ("Ada", "Bob")]
    friendly = parlor.admin.call("ArrangeMatch", game_id="tic_tac_toe", seats=seats)["match"]["id"]
    before = backend.cup()
    for delivery in (started, parlor.end(friendly, [1, 2]), started | {"type": "not.yet.invented", "data": {}}):
        assert backend.deliver(delivery) == 204
    assert backend.cup() == before


def test_a_forged_result_changes_nothing(backend, parlor):
    backend.begin_cup("Ada", "Bob")
    ended = parlor.end(backend.arrange()["match_id"], [1, 2])
    assert backend.deliver(ended, secret="whsec_" + "A" * 44) == 401
    assert backend.deliver(ended, tamper=lambda body: body.replace("[1, 2]", "[2, 1]")) == 401
    assert backend.deliver(ended, sent=datetime.now(UTC) - timedelta(hours=1)) == 401
    assert backend.http.post("/webhooks", json=ended).status_code == 401
    assert not backend.cup()["over"]
    assert backend.deliver(ended) == 204
    assert backend.cup()["champion"] == "Ada"

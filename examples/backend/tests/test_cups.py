"""A cup comes to its end, whatever happens to its matches, its players or the servers."""

import pytest

from api import ParlorError

pytestmark = pytest.mark.usefixtures("cheap_hashes")


def matches_of(backend, name):
    return backend.parlor.admin.call("SearchMatches", player_id=backend.player_id(name))["matches"]


def test_a_match_is_closed_labelled_and_forfeited_on_time(backend):
    backend.begin_cup("Ada", "Bob")
    backend.arrange()
    [match] = matches_of(backend, "Ada")
    assert [seat["displayName"] for seat in match["seats"]] == ["Ada", "Bob"]
    assert match["settings"] == {"access": "ACCESS_INVITED", "turnTimeout": "300s", "onTimeout": "ON_TIMEOUT_FORFEIT"}
    assert match["labels"]["cup"] == "1"


def test_a_user_enters_once_and_only_before_the_start(backend):
    backend.begin_cup("Ada", "Bob")
    backend.post("/users", "Cleo")
    assert backend.post("/cups/1/entrants", "Cleo").status_code == 409
    assert backend.post("/cups/1/entrants", "Ada").json["entrants"] == ["Ada", "Bob"]
    assert len(backend.cup()["fixtures"]) == 1


def test_an_odd_number_of_entrants_gives_byes_to_different_users(backend):
    backend.begin_cup("Ada", "Bob", "Cleo", "Dev", "Eve")
    backend.arrange()
    for fixture in reversed(backend.cup()["fixtures"][1:]):
        backend.decide(fixture, [2, 1])
    backend.decide(backend.arrange(), [1, 2])
    backend.decide(backend.arrange(), [1, 2])
    cup = backend.cup()
    assert [(fixture["round"], *fixture["seats"]) for fixture in cup["fixtures"]] == [
        (1, "Eve"),
        (1, "Ada", "Bob"),
        (1, "Cleo", "Dev"),
        (2, "Dev"),
        (2, "Eve", "Bob"),
        (3, "Dev", "Eve"),
    ]
    assert (cup["over"], cup["champion"]) == (True, "Dev")


@pytest.mark.parametrize("places", [[1, 1], []], ids=["drawn", "aborted"])
def test_a_match_without_a_winner_is_replayed_twice_and_then_goes_to_the_first_entrant(backend, places):
    backend.begin_cup("Ada", "Bob")
    for seats in (["Ada", "Bob"], ["Bob", "Ada"], ["Ada", "Bob"]):
        fixture = backend.arrange()
        assert (fixture["seats"], backend.cup()["over"]) == (seats, False)
        backend.decide(fixture, places)
    assert backend.cup()["champion"] == "Ada"


@pytest.mark.parametrize("method", ["BanPlayer", "ErasePlayer"])
@pytest.mark.parametrize(("gone", "champion"), [(["Ada"], "Bob"), (["Ada", "Bob"], None)])
def test_a_player_who_cannot_be_seated_is_out(backend, parlor, method, gone, champion):
    backend.begin_cup("Ada", "Bob")
    for name in gone:
        parlor.admin.call(method, player_id=backend.player_id(name))
    backend.arrange()
    assert (backend.cup()["over"], backend.cup()["champion"]) == (True, champion)


def test_a_cup_goes_on_after_both_servers_were_away(backend, parlor):
    backend.begin_cup("Ada", "Bob")
    parlor.kill()
    try:
        assert backend.arrange()["match_id"] is None
        assert backend.post("/sessions", "Ada").status_code == 503
    finally:
        parlor.start()
    backend.start()
    backend.decide(backend.arrange(), [2, 1])
    assert backend.cup()["champion"] == "Bob"


@pytest.fixture
def lost_answer(backend, parlor, monkeypatch):
    """Parlor has started the cup's match, and the backend has not heard so."""
    call = parlor.admin.call

    def lose(method, **request):
        call(method, **request)
        raise ParlorError("no answer")

    backend.begin_cup("Ada", "Bob")
    with monkeypatch.context() as patch:
        patch.setattr(parlor.admin, "call", lose)
        assert backend.arrange()["match_id"] is None
    return matches_of(backend, "Ada")[0]["id"]


def test_a_lost_answer_starts_no_second_match(backend, lost_answer):
    assert backend.arrange()["match_id"] == lost_answer
    assert len(matches_of(backend, "Ada")) == 1


def test_a_result_counts_even_before_the_answer_to_its_arranging(backend, parlor, lost_answer):
    backend.deliver(parlor.end(lost_answer, [2, 1]))
    assert (backend.cup()["champion"], backend.cup()["fixtures"][0]["match_id"]) == ("Bob", lost_answer)

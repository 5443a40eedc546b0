"""Draws, chat, presence, invitations, blocks and profiles."""

from datetime import timedelta

import pytest

import parlor
from parlor.v1.match_pb2 import END_REASON_AGREEMENT


@pytest.fixture
def server_flags():
    return ["--rate-limits", "off"]


@pytest.fixture
def bob(server):
    with parlor.Client(server.address) as client:
        client.id = client.create_account("bob", "the old password").id
        yield client


def test_a_quick_match_with_banks_is_followed_to_a_draw(client, bob):
    clock = {"time_bank": timedelta(minutes=5), "increment": timedelta(seconds=2)}
    client.quick_match("pachisi", **clock)
    match = bob.quick_match("pachisi", **clock)
    assert [bank.seconds for bank in match.position.banks] == [300, 300]
    updates = client.follow(match.id, presence=True)
    next(updates)
    assert next(updates).online_seats == (0,)

    assert not client.decline_draw(bob.offer_draw(match)).draw_offers
    final = bob.offer_draw(client.offer_draw(match))
    assert final.outcome.reason == END_REASON_AGREEMENT
    seen = list(updates)
    assert [list(update.match.draw_offers) for update in seen] == [[1], [], [0], [0, 1], []]
    assert seen[-1].match == client.get_match(match.id)


def test_chat_is_noticed_and_listed_across_pages_and_breaks(server, client, bob):
    match_id = bob.join_match(client.create_match("pachisi", seat_count=3).id).id
    notices = client.notices()
    assert next(notices).HasField("heartbeat")
    sent = [bob.send_chat(match_id, f"line {number}") for number in range(205)]
    assert next(notices).chat == sent[0]
    assert (client.list_chat(match_id), client.list_chat(match_id, 203)) == (sent, sent[203:])
    server.kill()
    server.start()
    assert next(notice for notice in notices if notice is None or not notice.HasField("chat")) is None
    assert next(notices).HasField("heartbeat")


def test_a_host_runs_its_table_and_deals_with_a_pest(client, bob):
    match_id = client.create_match("pachisi", seat_count=3).id
    client.invite_player(match_id, bob.id)
    bob.decline_invitation(match_id)
    client.withdraw_invitation(match_id, bob.id)
    bob.join_match(match_id)
    assert client.remove_player(match_id, bob.id).seats[1].open
    client.report_player(bob.id, "rude", match_id=match_id)
    client.block_player(bob.id)
    assert [player.id for player in client.list_blocked()] == [bob.id]
    client.unblock_player(bob.id)
    assert client.list_blocked() == []


def test_a_client_goes_on_after_changing_its_password(bob):
    bob.change_password("the old password", "the new password")
    player = bob.update_profile("Robert", {"avatar": "owl"})
    assert (player.display_name, dict(player.metadata)) == ("Robert", {"avatar": "owl"})
    assert bob.update_profile(metadata={"avatar": ""}).display_name == "Robert"

"""Moves that count once, and streams that outlast the server."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import parlor
from parlor.v1.match_pb2 import END_REASON_RULES
from parlor.v1.match_service_pb2 import ExportMatchRequest, ResignMatchRequest


@pytest.fixture
def rival(server):
    with parlor.Client(server.address) as rival:
        rival.create_guest("Bo")
        yield rival


@pytest.fixture
def match_id(client, rival):
    return rival.join_match(invite_code=client.create_match("battle_sheep").invite_code).id


def move_once(match_id, *players):
    for player in players:
        match = player.get_match(match_id)
        if match.position.legal_moves:
            return player.submit_move(match, match.position.legal_moves[0])
    raise AssertionError("nobody is to move")


def first_move(match):
    return match.position.legal_moves[0]


def back_up(server):
    """Returns a function that takes the server back to now, as a failover to a replica that lagged would."""
    backup = server.data_dir.with_name("backup")
    server.kill()
    shutil.copytree(server.data_dir, backup)
    server.start()

    def restore(*flags):
        server.kill()
        shutil.rmtree(server.data_dir)
        backup.rename(server.data_dir)
        server.start(*flags)

    return restore


def test_a_move_sent_twice_counts_once_and_another_is_stale(client, rival, match_id):
    mover = client if client.get_match(match_id).position.legal_moves else rival
    match = mover.get_match(match_id)
    first, second = match.position.legal_moves[:2]

    assert mover.submit_move(match, first) == mover.submit_move(match, first)
    with pytest.raises(parlor.StaleSequence):
        mover.submit_move(match, second)
    assert client.get_match(match_id).sequence == match.sequence + 1


def test_a_stream_resumes_without_a_gap_and_keeps_a_true_snapshot(server, client, rival):
    match_id = client.create_match("battle_sheep").id
    updates = client.follow(match_id)
    start = next(updates).match.sequence
    rival.join_match(match_id)
    server.kill()
    server.start()
    move_once(match_id, client, rival)
    rival.call(rival.matches.ResignMatch, ResignMatchRequest(match_id=match_id))

    seen = list(updates)
    final = client.get_match(match_id)
    assert [update.event.sequence for update in seen] == list(range(start + 1, final.sequence + 1))
    assert seen[-1].match == final


def test_a_stream_starts_over_when_its_history_is_lost(server, client, rival, match_id):
    kept = client.get_match(match_id)
    restore = back_up(server)
    move_once(match_id, client, rival)
    updates = client.follow(match_id)
    assert next(updates).match.sequence == kept.sequence + 1

    restore()
    update = next(updates)
    assert update.event is None
    assert (update.match.sequence, update.match.tag) == (kept.sequence, kept.tag)


def test_play_carries_on_when_its_history_is_lost(server, client):
    match_id = client.add_bot(client.create_match("battle_sheep").id, seat=1).id
    restore = back_up(server)
    decisions = []

    def choose(match):
        decisions.append(match.sequence)
        if len(decisions) == 3:
            restore()
        return first_move(match)

    assert client.play(match_id, choose).outcome.reason == END_REASON_RULES
    assert decisions[3] < decisions[2]


def test_two_clients_meet_and_each_decision_is_asked_for_once(client, rival):
    def play(player):
        asked = []

        def choose(match):
            asked.append(match.sequence)
            if player is client and len(asked) == 20:
                player.call(player.matches.ResignMatch, ResignMatchRequest(match_id=match.id))
            return first_move(match)

        return player.play(tables[player], choose), asked

    # Droid RPS opens with a simultaneous step.
    tables = {player: player.quick_match("droid_rps").id for player in (client, rival)}
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(play, tables))

    events = client.call(client.matches.ExportMatch, ExportMatchRequest(match_id=results[0][0].id)).events
    moves = [event for event in events if event.HasField("moved")]
    # A resignation can overtake the last choice of each.
    assert 0 <= sum(len(asked) for _, asked in results) - len(moves) <= 2
    assert all(asked[1] >= moves[1].sequence for _, asked in results)


def test_a_refusal_has_its_class_reason_and_sentence(client):
    with pytest.raises(parlor.InvalidArgument, match="pachisi") as refusal:
        client.create_match("chess")
    assert refusal.value.reason == "UNKNOWN_GAME"

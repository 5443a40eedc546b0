"""A studio's own game, played with plain Python values."""

import subprocess
import sys
from pathlib import Path

import pytest

import parlor
from parlor.v1.game_pb2 import GameOptions
from parlor.v1.match_pb2 import END_REASON_RULES

BOT = Path(__file__).parent.parent / "examples" / "bot.py"

# Takes any move but "no", announces it, and fails on "oops".
ECHO = """export default {
  id: "echo",
  title: "Echo",
  seats: [1, 2],
  options: { moves: 3, note: null },
  start: ({ seats, options }) => ({ seats, left: options.moves, made: [] }),
  toMove: ({ seats, left, made }) => (left > 0 ? [made.length % seats] : []),
  legalMoves: () => [null, { take: 1 }],
  check: (state, seat, move) => (move === "no" ? "not that" : undefined),
  isSecret: (state, seat, move) => move === "hush",
  apply(state, seat, move, ctx) {
    if (move === "oops") throw new Error("oops");
    state.left -= 1;
    state.made.push(move);
    if (move !== "hush") ctx.announce({ heard: move });
  },
  view: ({ made }) => made.filter((move) => move !== "hush"),
  scores: ({ seats }) => Array(seats).fill(2.5),
};
"""
CIRCLE: list[object] = []
CIRCLE.append(CIRCLE)


@pytest.fixture
def server_flags(tmp_path):
    folder = tmp_path / "games"
    folder.mkdir()
    (folder / "echo.js").write_text(ECHO)
    return ["--games-dir", str(folder)]


def test_every_kind_of_value_goes_out_and_comes_back_the_same(client):
    moves = [None, False, 0, -1.5, 2**53, "", '{"take": 1}', "é\U0001f0a1", [], [1, [None]], {"a": {"b": True}}]
    match = client.create_match("echo", options={"moves": len(moves) + 2})
    assert (parlor.view(match), parlor.legal_moves(match)) == ([], [None, {"take": 1}])
    for move in moves:
        moved = client.submit_move(client.get_match(match.id), move).moved
        assert repr(parlor.value(moved.move)) == repr(move)
        assert parlor.value(moved.effect) == {"heard": move}

    last = [parlor.Move(json="[3]"), (1, 2)]
    match = client.play(match.id, lambda _: last.pop())
    assert parlor.view(match) == [*moves, [1, 2], [3]]
    assert (match.outcome.reason, list(match.outcome.scores)) == (END_REASON_RULES, [2.5])


def test_options_are_a_dict_or_a_message_laid_over_the_defaults(client):
    assert parlor.value(client.list_games()[-1].default_options) == {"moves": 3, "note": None}
    quick = client.quick_match("echo", seat_count=2, options={"note": [1]})
    assert parlor.value(quick.options) == {"moves": 3, "note": [1]}
    assert parlor.value(client.create_match("echo", options=GameOptions(json='{"moves": 1}')).options)["moves"] == 1
    with pytest.raises(parlor.InvalidArgument, match="no option of this game"):
        client.create_match("echo", options={"heap": 1})
    with pytest.raises(TypeError, match="options must be a dict"):
        client.create_match("echo", options='{"moves": 1}')


def test_what_json_cannot_hold_is_refused_by_name_before_it_is_sent(client):
    match = client.create_match("echo")
    for move, kind, sentence in [
        ({"bids": [float("nan")]}, ValueError, r"move\['bids'\]\[0\] is nan"),
        (float("inf"), ValueError, "move is inf"),
        (2**53 + 1, ValueError, "would be rounded"),
        (CIRCLE, ValueError, "in a circle"),
        ({1: "a"}, TypeError, "key that is no str"),
        ([{1}], TypeError, r"move\[0\] is of type set"),
        (b"a", TypeError, "of type bytes"),
    ]:
        with pytest.raises(kind, match=sentence):
            client.submit_move(match, move)
    assert client.get_match(match.id).sequence == match.sequence


def test_a_message_without_json_does_not_pass_for_null(server, client):
    with pytest.raises(ValueError, match="read its field `pachisi`"):
        parlor.value(client.create_match("pachisi").options)
    match = client.create_match("echo", seat_count=2)
    with pytest.raises(ValueError, match="unset"):
        parlor.view(match)

    with parlor.Client(server.address) as rival:
        rival.create_guest("Bo")
        rival.join_match(match.id)
        updates = rival.follow(match.id)
        next(updates)
        client.submit_move(client.get_match(match.id), "hush")
        moved = next(updates).event.moved
    assert not moved.HasField("move")
    assert parlor.value(moved.effect) is None
    with pytest.raises(ValueError, match="secret move"):
        parlor.value(moved.move)


def test_a_fault_of_the_game_is_raised_after_one_try_and_another_move_works(server, client):
    tries = []
    with parlor.Client(server.address, token=lambda: tries.append(1) or client.session.access_token) as counted:
        match = client.create_match("echo")
        with pytest.raises(parlor.FailedPrecondition) as fault:
            counted.submit_move(match, "oops")
    assert (fault.value.reason, len(tries)) == ("GAME_FAULT", 1)
    with pytest.raises(parlor.FailedPrecondition, match="GAME_FAULT"):
        client.play(match.id, lambda _: "oops")
    with pytest.raises(parlor.InvalidArgument, match="not that"):
        client.submit_move(match, "no")
    assert client.submit_move(match, "fine").sequence == match.sequence + 1


def test_the_example_bot_plays_it(server):
    bot = subprocess.run([sys.executable, BOT, "echo", server.address], capture_output=True, text=True, timeout=120)
    assert (bot.returncode, bot.stdout.splitlines()[-1]) == (0, "scores by seat: [2.5]")

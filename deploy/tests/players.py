"""The players whom a deployment must not let down."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import parlor
from json_calls import Caller, RefusedError
from machines import PARLOR, PATIENCE, output, run
from parlor.v1.match_pb2 import BOT_LEVEL_EASY, END_REASON_RULES


def demo(url: str, ca_file: Path | None = None) -> None:
    """Without the pause, it would take both cores for as long as a test waits for a drain."""
    output(run(PARLOR, "demo", "--pause=2ms", "--server", url, *([f"--ca-file={ca_file}"] if ca_file else [])))


def ended_match(nobody: Caller) -> tuple[str, str]:
    """Has a new guest resign against a bot. Returns its token and the match's id."""
    token = nobody.call("v1.PlayerService/CreateGuest")["session"]["accessToken"]
    guest = nobody.with_token(token)
    match_id = guest.call("v1.MatchService/CreateMatch", game_id="battle_sheep")["match"]["id"]
    guest.call("v1.MatchService/AddBot", match_id=match_id)
    guest.call("v1.MatchService/ResignMatch", match_id=match_id)
    return token, match_id


def has_ended(player: Caller, match_id: str) -> bool:
    """False too while the match cannot be read."""
    try:
        return "outcome" in player.call("v1.MatchService/GetMatch", match_id=match_id)["match"]
    except RefusedError:
        return False


@contextmanager
def playing(url: str, ca_file: Path | None = None) -> Iterator[None]:
    """Plays one demo after another while the block runs, and holds a match and its stream open across all of it."""
    done = threading.Event()

    def demos() -> None:
        while not done.is_set():
            demo(url, ca_file)

    authority = ca_file.read_bytes() if ca_file else None
    with parlor.Client(url, root_certificates=authority, patience=PATIENCE) as client, ThreadPoolExecutor() as threads:
        client.create_guest()
        session = client.session
        match_id = client.add_bot(client.create_match("battle_sheep").id, 1, BOT_LEVEL_EASY).id
        updates = client.follow(match_id)
        start = next(updates).match.sequence
        background = threads.submit(demos)
        try:
            yield
        finally:
            done.set()

        match = client.play(match_id, lambda match: match.position.legal_moves[0])
        assert match.outcome.reason == END_REASON_RULES
        sequences = [update.event and update.event.sequence for update in updates]
        assert sequences == list(range(start + 1, match.sequence + 1))
        assert client.session == session, "the access token was no longer accepted"
        background.result()

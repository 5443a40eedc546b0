"""Plays any game against the server's bots, knowing no rules: python bot.py GAME [SERVER]"""

import random
import sys

import parlor
from parlor.v1 import BOT_LEVEL_EASY, END_REASON_GAME_FAULT


def choose(match: parlor.Match) -> parlor.Move | parlor.Json:
    """Put your strategy here. `match.position.view` is all that your seat may see.

    For a studio's own game, `parlor.view(match)` and `parlor.legal_moves(match)` give plain values.
    You may return one of those, too.
    """
    return random.choice(match.position.legal_moves)


def main(game: str, server: str = "http://127.0.0.1:50051") -> None:
    with parlor.Client(server) as client:
        client.create_guest("Python bot")
        match = client.create_match(game)
        for seat in range(1, len(match.seats)):
            client.add_bot(match.id, seat, BOT_LEVEL_EASY)
        print(f"playing match {match.id}", flush=True)
        match = client.play(match.id, choose)
        if match.outcome.reason == END_REASON_GAME_FAULT:
            sys.exit("error: a bug in the game stopped the match; the server's log says where")
        print(f"places by seat: {list(match.outcome.places)}")
        if match.outcome.scores:
            print(f"scores by seat: {list(match.outcome.scores)}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (parlor.ParlorError, ValueError) as error:
        sys.exit(f"error: {error}")

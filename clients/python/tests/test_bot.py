"""The example bot, as its users run it."""

import importlib.util
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import parlor
from parlor.v1.match_pb2 import END_REASON_RULES

BOT = Path(__file__).parent.parent / "examples" / "bot.py"


@pytest.mark.parametrize("game", ["battle_sheep", "droid_rps", "pachisi"])
def test_the_bot_finishes_each_game_through_a_restart(server, client, capsys, game):
    spec = importlib.util.spec_from_file_location("bot", BOT)
    bot = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(bot)
    choose, decisions, restarts = bot.choose, [], []

    with ThreadPoolExecutor() as background:

        def choose_and_crash(match):
            decisions.append(match.sequence)
            if len(decisions) == 2:
                server.kill()
                restarts.append(background.submit(server.start))
            return choose(match)

        bot.choose = choose_and_crash
        bot.main(game, server.address)

    assert [restart.result() for restart in restarts] == [None]
    match = client.get_match(re.search(r"playing match (\S+)", capsys.readouterr().out)[1])
    assert match.outcome.reason == END_REASON_RULES
    assert 1 in match.outcome.places


def test_the_bot_names_the_games_when_given_an_unknown_one(server):
    bot = subprocess.run([sys.executable, BOT, "chess", server.address], capture_output=True, text=True, timeout=120)
    assert bot.returncode == 1
    assert "pachisi" in bot.stderr
    assert "Traceback" not in bot.stderr


def test_the_package_under_test_is_an_installed_one_with_types():
    folder = Path(parlor.__file__).parent
    assert "site-packages" in folder.parts
    assert (folder / "py.typed").is_file()
    assert (folder / "v1" / "match_pb2.pyi").is_file()

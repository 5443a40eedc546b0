"""A real PostgreSQL, and what it holds of the archive."""

import os
import shutil
import signal
from pathlib import Path

from api_server import make_certificate
from machines import Machine, Network, output


def prepare(machine: Machine) -> None:
    """PostgreSQL refuses to run as root. Its network must be an `open_network`, which the user `nobody` can enter."""
    machine.user = "nobody" if os.geteuid() == 0 else None
    # The link on PATH may be in a checkout that is closed to other users.
    programs = Path(shutil.which("postgres") or "postgres").resolve().parent
    machine.env["PATH"] = f"{programs}:{os.environ['PATH']}"
    # After SIGKILL, its shared memory would stay behind.
    machine.last_signal = signal.SIGQUIT


def start_with_tls(network: Network, host: str, password: str) -> Machine:
    """It admits the role parlor only over TLS, under the network's ca.crt, and gives it no right but CREATE."""
    machine, home = Machine(network, host), network.folder / "postgres"
    machine.env = {"PGDATA": f"{home}/data", "PGHOST": str(home), "PGUSER": "postgres", "PGDATABASE": "postgres"}
    prepare(machine)
    home.mkdir()
    make_certificate(network.folder, "server", machine.address, authority="ca")
    for name in ("server.crt", "server.key"):
        shutil.move(network.folder / name, home)
    (home / "hba.conf").write_text("local all all trust\nhostssl all parlor all scram-sha-256\n")
    if machine.user:
        for path in (home, *home.iterdir()):
            shutil.chown(path, machine.user)
    output(machine.execute(["initdb", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync"]))
    machine.start([
        "postgres", "-h", "0.0.0.0", "-k", str(home), "--fsync=off", f"--hba-file={home}/hba.conf", "--ssl=on",
        f"--ssl-cert-file={home}/server.crt", f"--ssl-key-file={home}/server.key",
        "--password-encryption=scram-sha-256",
    ])  # fmt: skip
    machine.wait_until("answering", lambda: ask(machine, "SELECT 1") == ["1"])
    role = f"CREATE ROLE parlor LOGIN PASSWORD '{password}'; GRANT CREATE ON DATABASE postgres TO parlor"
    output(machine.execute(["psql", "--command", role]))
    return machine


def ask(machine: Machine, query: str) -> list[str]:
    """The rows of a query, and none if it fails."""
    return machine.execute(["psql", "--tuples-only", "--no-align", "--command", query]).stdout.splitlines()


def wait_for_match(machine: Machine, match_id: str) -> None:
    machine.wait_until("holding the match", lambda: match_id in ask(machine, "SELECT id FROM parlor.matches"))

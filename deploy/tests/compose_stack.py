"""Stands in for a Docker engine: runs the services as `docker compose config` renders them."""

import json
import shutil
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import image
import postgres
from machines import DEPLOY, PARLOR, Machine, Network, output, run

WITH_ADMIN = "COMPOSE_FILE=compose.yaml:compose.admin.yaml\n"
WITH_ARCHIVE = "COMPOSE_PROFILES=archive\n"
ARCHIVE_SETTINGS = {
    "PARLOR_ARCHIVE_URL": "postgres://parlor@postgres:5432/parlor?sslmode=disable",
    "PARLOR_ARCHIVE_PASSWORD": "${ARCHIVE_PASSWORD}",
}


def render(folder: Path, *flags: str, dotenv: str = "", **settings: str) -> dict[str, Any]:
    """Renders a copy, with this .env and these settings, and none of the developer's own."""
    copy = folder / "deploy"
    shutil.copytree(DEPLOY, copy, ignore=shutil.ignore_patterns(".*", "parlor.env", "*.js"))
    if settings:
        (copy / "parlor.env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    (copy / ".env").write_text(dotenv)
    # From within the folder, so that COMPOSE_FILE counts.
    rendered = output(run("env", "-C", copy, "docker-compose", *flags, "config", "--format", "json"))
    # The output is a Compose file again, in which a dollar sign is still doubled.
    return dict(json.loads(rendered.replace("$$", "$"))["services"])


class Stack:
    """The running services."""

    def __init__(self, network: Network, dotenv: str = "", **settings: str) -> None:
        self.network = network
        self.services = render(network.folder, dotenv=dotenv, **settings)
        self.machines = {name: self._prepare(name, service) for name, service in self.services.items()}
        self.games = Path(self.machines["parlor-1"].localise("/games"))
        self.port: int = self.services["proxy"]["ports"][0]["target"]
        self.host = network.address("proxy")
        self.url = f"http://{self.host}:{self.port}"
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        for name in TopologicalSorter(needs).static_order():
            self.start(name)
        # The proxy's own check passes a moment before it has read its routes.
        self.machines["proxy"].wait_until("routing", lambda: not run(PARLOR, "health", "--server", self.url).returncode)

    def start(self, name: str) -> None:
        """Returns once the service is healthy, or has completed."""
        service, machine = self.services[name], self.machines[name]
        if "build" in service:
            machine.start(image.ENTRYPOINT + (service["command"] or image.CMD))
            # The check's default address is that of the container itself.
            server = f"http://{machine.address}:50051"
            machine.wait_until(
                "healthy", lambda: not machine.execute(image.HEALTHCHECK, PARLOR_SERVER=server).returncode
            )
        elif "healthcheck" in service:
            machine.start(service["entrypoint"] + service["command"])
            form, *check = service["healthcheck"]["test"]
            check = ["sh", "-c", *check] if form == "CMD-SHELL" else check
            machine.wait_until("healthy", lambda: not machine.execute(check).returncode)
        else:
            output(machine.execute(service["entrypoint"] + service["command"]))

    def stop(self, name: str) -> None:
        service, machine = self.services[name], self.machines[name]
        machine.terminate(service.get("stop_signal", "SIGTERM"))
        minutes, _, seconds = service.get("stop_grace_period", "10s").removesuffix("s").rpartition("m")
        machine.wait_for_exit(60 * int(minutes or 0) + int(seconds))

    def restart(self, name: str) -> None:
        self.stop(name)
        self.start(name)

    def _prepare(self, name: str, service: dict[str, Any]) -> Machine:
        machine = Machine(self.network, name)
        machine.env = (image.ENV if "build" in service else {}) | service.get("environment", {})
        # Linux sends from 127.0.0.1 to every loopback address, so that is where the proxy's calls come from.
        machine.replace(self.services["proxy"]["networks"]["front"]["ipv4_address"], "127.0.0.1")
        if service.get("user") == "postgres":
            postgres.prepare(machine)
        files = {}
        scratch = [{"type": "volume", "source": f"{name}-tmpfs", "target": path} for path in service.get("tmpfs", [])]
        for mount in service.get("volumes", []) + scratch:
            source = Path(mount["source"])
            local = self.network.folder / mount["type"] / source.name
            if mount["type"] == "volume":
                local.mkdir(parents=True, exist_ok=True)
                if machine.user:
                    local.parent.chmod(0o755)
                    shutil.chown(local, machine.user)
            elif source.is_dir():
                local = source
            else:
                files[local] = source.read_text()
            machine.replace(mount["target"], local)
        for local, text in files.items():
            local.parent.mkdir(exist_ok=True)
            local.write_text(machine.localise(text))
        return machine

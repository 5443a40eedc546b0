"""What the tests share: two API servers, and a Compose stack with and without a backend."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

import traefik
from api_server import ApiServer
from backend import Backend
from compose_stack import ARCHIVE_SETTINGS, WITH_ADMIN, WITH_ARCHIVE, Stack
from machines import Network, open_network

API_SERVERS = pytest.StashKey[list[ApiServer]]()


def pytest_sessionstart(session: pytest.Session) -> None:
    """An API server costs seconds to start, so the first process starts both for all the workers."""
    config = session.config
    if hasattr(config, "workerinput"):
        config.stash[API_SERVERS] = [ApiServer(**server) for server in config.workerinput["api_servers"]]
        return
    running = ExitStack()
    config.add_cleanup(running.close)
    folders = [Path(running.enter_context(TemporaryDirectory(prefix="parlor-kubernetes-"))) for _ in range(2)]
    networks = [running.enter_context(closing(Network(folder))) for folder in folders]
    with ThreadPoolExecutor() as threads:
        plain, with_proxies = threads.map(ApiServer.start, networks)
    traefik.install(with_proxies)
    with_proxies.define("gateway.envoyproxy.io", "BackendTrafficPolicy", version="v1alpha1")
    config.stash[API_SERVERS] = [plain, with_proxies]


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["api_servers"] = [asdict(server) for server in node.config.stash[API_SERVERS]]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    """The tests of one stack go to one worker, so that it is started once. Any other test goes to any worker."""
    for item in items:
        for stack in {"stack", "stack_and_backend"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(stack))


@pytest.fixture
def network(tmp_path: Path) -> Iterator[Network]:
    with closing(Network(tmp_path)) as network:
        yield network


@pytest.fixture
def api_server(pytestconfig: pytest.Config) -> ApiServer:
    """One on which the chart finds neither Traefik nor Envoy Gateway."""
    return pytestconfig.stash[API_SERVERS][0]


@pytest.fixture
def cluster(pytestconfig: pytest.Config) -> ApiServer:
    """One that has the kinds of both."""
    return pytestconfig.stash[API_SERVERS][1]


@pytest.fixture(scope="session")
def stack(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Stack]:
    with closing(Network(tmp_path_factory.mktemp("compose"))) as network:
        yield Stack(network)


@pytest.fixture(scope="session")
def stack_and_backend() -> Iterator[tuple[Stack, Backend]]:
    """With the admin API, webhooks and the archive on, as docs/deployment.md turns them on."""
    with open_network() as network, Backend(network, "host.docker.internal") as backend:
        keys = f'ADMIN_KEYS="backend:{backend.key}\nsupport:{backend.key[::-1]}:staff"\n'
        dotenv = f"{WITH_ADMIN}{keys}{WITH_ARCHIVE}ARCHIVE_PASSWORD={secrets.token_hex(32)}\n"
        webhooks = {"PARLOR_WEBHOOK_URL": backend.url, "PARLOR_WEBHOOK_SECRET": backend.secret}
        yield Stack(network, dotenv, **webhooks, **ARCHIVE_SETTINGS, PARLOR_ARCHIVE_AFTER="0s"), backend

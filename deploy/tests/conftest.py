"""What the tests share: one API server, and a Compose stack with and without a backend."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from api_server import ApiServer
from backend import Backend
from compose_stack import WITH_ADMIN, Stack
from machines import Network


@pytest.fixture
def network(tmp_path: Path) -> Iterator[Network]:
    with closing(Network(tmp_path)) as network:
        yield network


@pytest.fixture(scope="session")
def api_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ApiServer]:
    with closing(Network(tmp_path_factory.mktemp("kubernetes"))) as network:
        yield ApiServer(network)


@pytest.fixture(scope="session")
def stack(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Stack]:
    with closing(Network(tmp_path_factory.mktemp("compose"))) as network:
        yield Stack(network)


@pytest.fixture(scope="session")
def stack_and_backend(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[Stack, Backend]]:
    """With the admin API and webhooks on, as docs/deployment.md turns them on."""
    with (
        closing(Network(tmp_path_factory.mktemp("backend"))) as network,
        Backend(network, "host.docker.internal") as backend,
    ):
        keys = f'ADMIN_KEYS="backend:{backend.key}\nsupport:{backend.key[::-1]}:staff"\n'
        stack = Stack(network, WITH_ADMIN + keys, PARLOR_WEBHOOK_URL=backend.url, PARLOR_WEBHOOK_SECRET=backend.secret)
        yield stack, backend

"""What the tests share: one API server, and one Compose stack."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from api_server import ApiServer
from compose_stack import Stack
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

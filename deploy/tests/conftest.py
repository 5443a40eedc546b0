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


@pytest.fixture(scope="module")
def api_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ApiServer]:
    with closing(Network(tmp_path_factory.mktemp("kubernetes"))) as network:
        server = ApiServer(network)
        server.define("monitoring.coreos.com", "PrometheusRule", "ServiceMonitor")
        server.define("gateway.networking.k8s.io", "GRPCRoute", "HTTPRoute")
        yield server


@pytest.fixture(scope="session")
def stack(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Stack]:
    with closing(Network(tmp_path_factory.mktemp("compose"))) as network:
        yield Stack(network)

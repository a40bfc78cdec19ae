import pytest

from tests.fix.environments import Environment
from tests.fix.machine import Jetson, Machine


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    """Arguments that name a Python with nothing to fix."""
    return ["--python", Environment(tmp_path_factory.mktemp("bare")).python]


@pytest.fixture
def nano(tmp_path):
    """In 5W with moving clocks, so both need fixing."""
    return Jetson(tmp_path, "nano", mode=1)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)

import os

import pytest

from jetbench.stack.environment import relevant_variables
from tests.stack.stand_ins import Site


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [*relevant_variables(os.environ), "PYTHONPATH", "PYTHONPYCACHEPREFIX"]:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "my env")

import pytest

from tests.support.models import CACHE


@pytest.fixture(scope="session")
def private_extras():
    """The environment in which --install keeps its downloads between test runs."""
    return {"XDG_CACHE_HOME": str(CACHE / "user-cache")}

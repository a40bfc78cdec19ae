import pytest

from tests.support.models import CACHE


@pytest.fixture(scope="session")
def private_extras(tmp_path_factory):
    """The environment in which --install's downloads outlast a test run, and engines do not."""
    downloads, cache = CACHE / "extras", tmp_path_factory.mktemp("user-cache")
    downloads.mkdir(parents=True, exist_ok=True)
    (cache / "jetbench").mkdir()
    (cache / "jetbench" / "extras").symlink_to(downloads)
    return {"XDG_CACHE_HOME": str(cache)}

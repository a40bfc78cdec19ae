import os
import signal
from pathlib import Path

import pytest

from tests.support.models import saved_models

# A rule that crashes fails the test, in this process and in the commands that it starts.
os.environ["JETBENCH_STRICT_RULES"] = "1"

# A shell's background job ignores Ctrl-C, and so would every command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

STARTUP = Path(__file__).resolve().parent / "support" / "startup"


def pytest_addoption(parser):
    parser.addoption("--installs", action="store_true", help="also run the tests marked installs")


def pytest_runtest_setup(item):
    if item.get_closest_marker("installs") and not item.config.getoption("installs"):
        pytest.skip("it takes minutes; scripts/test --installs runs it")


def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that no core is left idle at the end."""
    slow = {
        item.path
        for item in items
        if any(item.get_closest_marker(name) for name in ("once", "stack"))
    }
    items.sort(key=lambda item: item.path not in slow)


@pytest.fixture(scope="session", autouse=True)
def quick_imports():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(STARTUP), prepend=os.pathsep)
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # Its threads spin while numpy is imported.
        yield


@pytest.fixture(scope="session")
def field_data():
    """Real logs and board captures, which are not ours to ship."""
    folder = os.environ.get("JETBENCH_FIELD_DATA")
    if not folder:
        pytest.skip("JETBENCH_FIELD_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def models():
    return saved_models()

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.models import saved_detectors, saved_models
from tests.support.startup import forked_workers

# A rule that crashes fails the test, in this process and in the commands that it starts.
os.environ["JETBENCH_STRICT_RULES"] = "1"

# A shell's background job ignores Ctrl-C, and so would every command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

STARTUP = Path(forked_workers.__file__).resolve().parent
QUICK_IMPORTS = {
    "PYTHONPATH": os.pathsep.join(filter(None, [str(STARTUP), os.environ.get("PYTHONPATH")])),
    "OPENBLAS_NUM_THREADS": "1",  # Its threads spin while numpy is imported.
}
FIRST_VARIABLES = forked_workers.read_at_import(os.environ)


def pytest_addoption(parser):
    parser.addoption("--installs", action="store_true", help="also run the tests marked installs")
    parser.addoption("--afresh", action="store_true", help="import TensorFlow in every worker")


def pytest_sessionstart(session):
    """One server for all the processes of pytest-xdist."""
    if not (hasattr(session.config, "workerinput") or session.config.getoption("afresh")):
        os.environ[forked_workers.SERVER] = f"jetbench-tests-{os.urandom(8).hex()}"
        server = subprocess.Popen(
            [sys.executable, forked_workers.__file__],
            env={**os.environ, **QUICK_IMPORTS},
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        session.config.add_cleanup(lambda: (server.kill(), server.communicate()))


def pytest_runtest_setup(item):
    if item.get_closest_marker("installs") and not item.config.getoption("installs"):
        pytest.skip("it takes minutes; scripts/test --installs runs it")
    # Importing OpenCV or TensorFlow sets some, and then no worker would find the server.
    for name in set(forked_workers.read_at_import(os.environ)) - set(FIRST_VARIABLES):
        del os.environ[name]
    os.environ.update(FIRST_VARIABLES)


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
        for name, value in QUICK_IMPORTS.items():
            patch.setenv(name, value)
        yield


@pytest.fixture
def afresh(monkeypatch):
    """Each worker of this test imports TensorFlow itself, as a user's does."""
    monkeypatch.delenv(forked_workers.SERVER, raising=False)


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


@pytest.fixture(scope="session")
def detectors():
    return saved_detectors()

import os
import signal
from pathlib import Path

import pytest

from tests.support.models import saved_models

# A shell's background job ignores Ctrl-C, and so would every command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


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

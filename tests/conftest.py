import os
from pathlib import Path

import pytest

from tests.support.models import saved_models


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

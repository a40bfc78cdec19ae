import functools
import json
import sys
import tempfile

import pytest

from jetbench.api import nightly
from jetbench.board.opening import open_root
from jetbench.stack import read_stack
from tests.support.boards import make_board
from tests.support.schema import well_typed
from tests.support.scripted import scripted_model

# The model obeys files beside its folder, so that a test can change it between runs.
_ON_LOAD = """
slow = os.path.join(HERE, "..", "slow")
time.sleep(float(open(slow).read()) if os.path.exists(slow) else 0.02)
"""


@functools.lru_cache(maxsize=None)
def _quick_stack():
    return read_stack(sys.executable, open_root(None), quick=True)


class Nights:
    """Runs suites on a simulated board, with a model that needs no TensorFlow."""

    def __init__(self, folder):
        self.folder, self.store = folder, folder / "history.sqlite"
        self.board, self.reference_ms = make_board(folder), 1.0
        self.model = {"path": str(scripted_model(folder, _ON_LOAD)), "measure": "load-time"}

    def config(self, **keys):
        usual = {"models": [self.model], "runs": 1, "store": str(self.store), "gate": "load_s"}
        (self.folder / "suite.yaml").write_text(json.dumps({**usual, **keys}))
        return self.folder / "suite.yaml"

    def run(self, **keys):
        record = nightly.run(self.config(**keys), root=self.board.path, python=sys.executable)
        well_typed(json.loads(record.to_json()))
        return record


@pytest.fixture(autouse=True)
def own_machine_lock(tmp_path, monkeypatch):
    """So that these runs wait for no others on this machine."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delenv("JETBENCH_BOARD_ID", raising=False)


@pytest.fixture
def nights(tmp_path, monkeypatch):
    monkeypatch.setattr("jetbench.suite.runner.read_stack", lambda *_: _quick_stack())
    monkeypatch.setattr("jetbench.suite.conditions._GPU_WINDOW_S", 0.3)
    monkeypatch.setattr("jetbench.measure.bench.MIN_POWER_WINDOW_S", 0)
    made = Nights(tmp_path)
    monkeypatch.setattr("jetbench.suite.measuring.reference_ms", lambda: made.reference_ms)
    return made

import shutil
import sys

import pytest

from benchmarks.support.pairs import alternately, ratio_verdict
from tests.packaging.checkouts import run
from tests.support.cli import CHECKOUT

MODULES = {
    "broken": "def run():\n    raise RuntimeError('no model')",
    "fast": "def run():\n    return [('speed', '0.2', 'met (at most 1)')]",
    "slow": "def run():\n    yield 'speed', '7', 'missed (at most 1)'",
}


@pytest.fixture
def benchmark(tmp_path):
    folder = tmp_path / "benchmarks"
    folder.mkdir()
    for name in ("__init__.py", "__main__.py"):
        shutil.copy(str(CHECKOUT / "benchmarks" / name), str(folder))
    for name, code in MODULES.items():
        (folder / f"{name}.py").write_text(code)
    return lambda *names: run([sys.executable, "-m", "benchmarks", *names], tmp_path)


def test_only_the_named_benchmark_runs(benchmark):
    done = benchmark("fast")
    assert done.returncode == 0
    assert "| speed | 0.2 | met (at most 1) |" in done.stdout
    assert "slow" not in done.stdout


def test_a_broken_benchmark_or_a_miss_fails_the_run_but_stops_no_other(benchmark):
    done = benchmark()
    assert done.returncode == 1
    assert "no model" in done.stderr
    assert done.stdout.endswith("missed a target: broken, slow\n")


def test_an_unknown_name_is_refused_with_the_known_ones(benchmark):
    done = benchmark("fast", "quick")
    assert (done.returncode, done.stdout) == (2, "")
    assert "broken, fast, slow" in done.stderr


@pytest.mark.parametrize(
    "values, verdict",
    [
        ([1.00, 1.01, 0.99, 1.00], "met"),
        ([0.90, 1.10, 0.95, 1.05], "unresolved"),
        ([1.20, 1.21, 1.19, 1.20], "missed"),
        ([0.80, 0.81, 0.79, 0.80], "missed"),
    ],
)
def test_a_target_is_judged_by_the_whole_interval(values, verdict):
    assert ratio_verdict(values, [1] * 4, 1.05, 0.95) == f"{verdict} (0.95 to 1.05)"


def test_the_two_sides_alternate_in_going_first():
    clock = iter(range(6))
    assert alternately(3, clock.__next__, clock.__next__) == ([0, 3, 4], [1, 2, 5])

"""How much faster MobileNetV2 loads once `jetbench fix` has replaced a pure-Python protobuf."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import List

from benchmarks.support.commands import headline, record_of
from benchmarks.support.models import mobilenet
from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict
from benchmarks.support.stacks import python_of
from tests.fix.environments import Environment
from tests.fix.machine import Machine
from tests.support.cli import CHECKOUT
from tests.support.models import CACHE

PAIRS = 3
MOST = 0.33  # "Several times faster".
_PURE = {"jp4": "3.19.6", "jp5": "3.20.3"}


def run() -> List[Row]:
    return [cure(stack, mobilenet(stack)["saved_model"], PAIRS) for stack in _PURE]


def cure(stack: str, model: Path, pairs: int) -> Row:
    """Two environments, of which one is mended, so that their loads can alternate."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        slow, mended = (Environment(folder / name, python_of(stack)) for name in ("slow", "mended"))
        slow.with_pure_protobuf_over_its_base(_PURE[stack])
        shutil.rmtree(str(mended.site))
        shutil.copytree(str(slow.site), str(mended.site))
        wheel = ["--wheel", _built_wheel(stack)] if stack == "jp4" else []
        fix = [python_of(stack), "-m", "jetbench", "fix", "--json", "--apply", "--yes", *wheel]
        done = Machine(folder).run([*fix, "--python", mended.python])
        if done.returncode:
            raise RuntimeError(done.stderr + done.stdout)
        protobuf = json.loads(done.stdout)["stack"]["protobuf"]

        def load_s(python: str) -> float:
            options = ("--runs", 1, "--python", python)
            return headline(record_of(stack, "load-time", model, *options))["load_s"]

        after, before = alternately(
            pairs, lambda: load_s(mended.python), lambda: load_s(slow.python)
        )
    what = f"{stack}: load with protobuf {protobuf['version']} ({protobuf['backend']}) over pure"
    return what, ratio_text(after, before, "s"), ratio_verdict(after, before, MOST)


def _built_wheel(stack: str) -> Path:
    folder = CACHE / f"protobuf-wheel-{stack}"
    if not list(folder.glob("*.whl")):
        build = [str(CHECKOUT / "scripts/build-protobuf"), "--python", python_of(stack)]
        subprocess.run([*build, str(folder)], check=True, stdout=subprocess.DEVNULL)
    return next(folder.glob("*.whl"))

"""Follows the README on emulated aarch64, on simulated boards, and fails if a step does."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, List, NamedTuple, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from scripts.bootstrap import emulation
from scripts.bootstrap.emulation import Machine
from scripts.bootstrap.environment import CHECKOUT, Recipe, locked, prepare
from scripts.bootstrap.jetpacks import JETPACKS, documented_installs
from scripts.bootstrap.stacks import STACKS, packages_for
from tests.support.boards import CPUS, make_board


class StandIn(NamedTuple):
    """A board, and the Debian that is nearest to its JetPack's Ubuntu."""

    board: str
    cpu: str
    debian: str
    stack: str


# JetPack 4 has none: Debian has no Python 3.6, nor PyPI an aarch64 TensorFlow for it.
STAND_INS = {
    "jp5": StandIn("xavier-nx", "cortex-a76", "bullseye", "jp5"),
    "jp6": StandIn("orin-nano-super", "cortex-a76", "bookworm", "jp6"),
    "jp7": StandIn("thor", "neoverse-n1", "trixie", "latest"),
}
_PACKAGES = ["base-files", "coreutils", "dash", "libc-bin", "libgomp1", "libstdc++6"]
_PACKAGES += ["python3", "python3-pip", "python3-venv"]
# The real one cannot run where there is only one user. What matters here is its PATH.
SUDO = '#!/bin/sh\nPATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin exec "$@"\n'
_SAVE_MODEL = """
import tensorflow as tf
model = tf.Module()
model.filters = tf.Variable(tf.random.normal([3, 3, 3, 4], seed=1))
model.serve = tf.function(
    lambda image: {"scores": tf.reduce_max(tf.nn.conv2d(image, model.filters, 1, "SAME"), [1, 2])},
    input_signature=[tf.TensorSpec([None, 16, 16, 3], name="image")],
    autograph=False,
)
tf.saved_model.save(model, "saved_model", model.serve)
"""
_PROGRAM = """\
import numpy as np, tensorflow as tf
model = tf.saved_model.load("saved_model")
for _ in range(30):
    planted = sum(range(1000000))
    model.signatures["serving_default"](image=tf.constant(np.ones((1, 16, 16, 3), "float32")))
"""
_WATCH = f"printf %s {shlex.quote(_PROGRAM)} >app.py; jetbench watch --json"
_STACK = "python3 -m pip list --format=freeze --disable-pip-version-check"
_TIMED = "--runs 1 --json"
_TUNE = f"tune ~/saved_model --install --budget 14400 {_TIMED}"
# There is no GPU, PyPI's TensorFlow has no CUDA, and NVIDIA does not build for Debian's Python.
_TRUE_ERRORS = {"gpu-not-working", "cpu-only-wheel", "wheel-python-mismatch"}


class Step(NamedTuple):
    name: str
    script: str
    fault_in: Optional[Callable[[Json], Optional[str]]] = None  # In the record that it prints.


def main(arguments: List[str]) -> int:
    options = _checked_options(arguments)
    emulation.check_host()
    failed = []
    try:
        with locked(options.cache):
            qemu = emulation.provide_qemu(options.cache, options.mirror)
            for name in options.jetpacks or STAND_INS:
                machine = _machine(name, qemu, options.cache, options.mirror)
                _switch_on(machine, STAND_INS[name].board)
                logs = options.cache / name / "logs"
                failed += [f"{name} {s.name}" for s in steps(name) if not passes(s, machine, logs)]
    except subprocess.CalledProcessError as error:
        raise InputError(f"Setup failed: {error}") from error
    print(f"Failed: {', '.join(failed)}" if failed else "Every step passed.")
    return 1 if failed else 0


def steps(name: str) -> List[Step]:
    installs = documented_installs()
    return [
        Step("doctor", "cd jetbench; python3 -m jetbench doctor --quick --json", fault_of_doctor),
        Step("install", f"cd jetbench\n{installs.on_its_own}\nsudo jetbench --version"),
        Step("quickstart", f"cd jetbench; scripts/quickstart {_TIMED}", fault_of_timing),
        Step("load-time", f"jetbench load-time saved_model {_TIMED}", fault_of_timing),
        Step("tune", f"jetbench {_TUNE} --out fast", _needs("tflite", "onnx-cpu")),
        Step("self-test", "python3 fast/load.py"),
        Step("watch", f"{_WATCH} --use fast -- python3 app.py", _fault_of_profile),
        Step("stack-unchanged", f'test "$({_STACK})" = "$(cat stack.txt)"'),
        *(_steps_with_own_pip(installs.beside_tensorflow) if name == "jp5" else []),
    ]


def _steps_with_own_pip(install: str) -> List[Step]:
    """Beside TensorFlow, --install has only the board's pip, which on JetPack 5 is too old."""
    tune = f"XDG_CACHE_HOME=~/empty python3 -m jetbench {_TUNE} --runtime onnx --out fast-onnx"
    lost = "set(open('stack.txt')) - set(__import__('sys').stdin)"
    return [
        Step("install-beside", f"cd jetbench\n{install}"),
        Step("tune-with-own-pip", tune, _needs("onnx-cpu")),
        Step("self-test-onnx", "python3 fast-onnx/load.py"),
        Step("stack-kept", f'{_STACK} | python3 -c "lost = {lost}; assert not lost, lost"'),
    ]


def fault_of_doctor(record: Json) -> Optional[str]:
    if not record["board"]["is_jetson"] or record["stack"]["python"]["machine"] != "aarch64":
        return "it did not see an aarch64 Jetson"
    errors = {each["id"] for each in record["findings"] if each["severity"] == "error"}
    return None if errors <= _TRUE_ERRORS else f"it found {sorted(errors - _TRUE_ERRORS)}"


def fault_of_timing(record: Json) -> Optional[str]:
    for result in record["results"]:
        if result["status"] == "failed":
            return f"{result['variant']} failed: {result['reason']}"
    is_measured = record["results"] and record["results"][0]["status"] == "ok"
    return fault_of_doctor(record) if is_measured else "nothing was measured"


def _fault_of_profile(record: Json) -> Optional[str]:
    lines = record.get("profile", {}).get("lines")
    if not (lines and lines[0]["code"].startswith("planted")):
        return "the planted line did not come first"
    return None if record["program"]["used"][0]["served"] else "the tuned folder served no call"


def _needs(*candidates: str) -> Callable[[Json], Optional[str]]:
    """`tune` succeeds even if every candidate is skipped."""

    def fault_in(record: Json) -> Optional[str]:
        ran = {each["variant"] for each in record["results"] if each["status"] == "ok"}
        missing = sorted(set(candidates) - ran)
        return fault_of_timing(record) or (f"{missing} did not run" if missing else None)

    return fault_in


def passes(step: Step, machine: Machine, logs: Path) -> bool:
    logs.mkdir(exist_ok=True)
    out, err = (logs / f"{step.name}.{stream}" for stream in ("out", "err"))
    print(f"{logs.parent.name} {step.name}: ", end="", flush=True)
    started = time.monotonic()
    with out.open("wb") as stdout, err.open("wb") as stderr:
        command = machine.command(step.script)
        status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
    fault = f"exit status {status}" if status else None
    if step.fault_in and status in (0, 1):  # 1 may stand for a true finding.
        try:
            fault = step.fault_in(json.loads(out.read_bytes()))
        except ValueError:
            fault = "it printed no record"
    took = f"{time.monotonic() - started:.0f} s"
    if fault:
        last_lines = err.read_text(encoding="utf-8", errors="replace").splitlines()[-15:]
        print(f"FAILED in {took}: {fault}", *last_lines, f"See {out} and {err}.", sep="\n")
    else:
        print(f"passed in {took}")
    return not fault


def _machine(name: str, qemu: Path, cache: Path, mirror: str) -> Machine:
    """Debian with TensorFlow, the JetPack's pip and a model, which are kept between runs."""
    stand_in, folder = STAND_INS[name], cache / name
    debian, stack, stamp = folder / "debian", folder / "stack", folder / "made-from.txt"
    packages = [*packages_for(STACKS[stand_in.stack].python), f"pip=={JETPACKS[name].pip}"]
    script = f"python3 -c {shlex.quote(_SAVE_MODEL)}; {_STACK} >stack.txt"
    wanted = repr((stand_in.debian, _PACKAGES, packages, script))
    machine = Machine(qemu, stand_in.cpu, [debian], stack, cache / "pip")
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Setting up {folder}. This happens once.", flush=True)
        emulation.remove(folder)
        emulation.unpack(debian, mirror, stand_in.debian, "arm64", _PACKAGES)
        python = next(debian.glob("usr/bin/python3.*")).name
        site = stack / "usr" / "local" / "lib" / python / "dist-packages"
        _install_from_outside(packages, python[len("python") :], JETPACKS[name].glibc, site, cache)
        if not passes(Step("tensorflow", script), machine, folder / "logs"):
            raise InputError(f"{packages[0]} does not work under emulation.")
        stamp.write_text(wanted)  # Last, so that a half-made one has none.
    return machine._replace(layers=[stack, debian], changes=folder / "run" / stand_in.board)


def _install_from_outside(
    packages: List[str], python: str, glibc: str, site: Path, cache: Path
) -> None:
    """An emulated pip takes many minutes, and the host's reads markers for x86."""
    uv_python = prepare(cache / "uv", sys.executable, Recipe(["uv"]))
    board = [
        f"--python-version={python}",
        f"--python-platform=aarch64-manylinux_{glibc.replace('.', '_')}",
    ]
    index = [f"--default-index={url}" for url in filter(None, [os.environ.get("PIP_INDEX_URL")])]
    install = [uv_python, "-m", "uv", "pip", "install", "--quiet", "--no-cache", "--no-build"]
    subprocess.run([*install, *board, *index, f"--target={site}", *packages], check=True)


def _switch_on(machine: Machine, board_name: str) -> None:
    """A board that has never seen jetbench, with a copy of the working tree in /root/jetbench."""
    emulation.remove(machine.changes.parent)
    board = make_board(machine.changes.parent, board_name)
    board.write(f"{CPUS}/possible", board.file(f"{CPUS}/present").read_bytes())
    board.write("/usr/bin/sudo", SUDO)
    board.file("/usr/bin/sudo").chmod(0o755)
    emulation.share_network(board.path)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in os.fsdecode(subprocess.check_output(listing, cwd=CHECKOUT)).split("\0"):
        if (CHECKOUT / name).is_file():
            copy = board.path / "root" / "jetbench" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy)


def _checked_options(arguments: List[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/test-arm", description=__doc__)
    names = ", ".join(STAND_INS)
    parser.add_argument("jetpacks", nargs="*", metavar="JETPACK", help=f"of {names} (default: all)")
    parser.add_argument("--mirror", metavar="URL", help="of Debian (default: the one apt uses)")
    parser.add_argument(
        "--cache",
        metavar="DIR",
        type=lambda path: Path(path).resolve(),
        default=CHECKOUT / ".cache" / "arm",
        help="for the systems and the logs (default: .cache/arm)",
    )
    options = parser.parse_args(arguments)
    if set(options.jetpacks) - set(STAND_INS):
        parser.error(f"the JetPacks that can be emulated are {names}")
    if re.search(r'[\s,:"]', str(options.cache)):
        parser.error(f"an overlay cannot be mounted from {options.cache}; give a plainer --cache")
    options.mirror = options.mirror or emulation.apt_mirror()
    if not options.mirror:
        parser.error("apt lists no Debian mirror; run `apt-get update`, or give --mirror")
    return options

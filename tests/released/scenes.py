"""One cheap use of each command. Each is played once, and several tests look at how it ended."""

import collections
import contextlib
import io
import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np

from jetbench.cli import main
from tests.fix.environments import OWN_SITE, Environment
from tests.fix.machine import Jetson
from tests.released.frozen import FROZEN, thawed
from tests.support.boards import make_board
from tests.support.cli import CHECKOUT, command_line, jetbench
from tests.support.scripted import pids_of, scripted_model

Ending = collections.namedtuple("Ending", "status record folder")
BRIEFLY = ("--duration", "0.05", "--telemetry", "none")


def in_process(*words):
    """The exit status and stdout, without the cost of a new Python."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        with contextlib.redirect_stdout(io.StringIO()) as stdout:
            status = main([str(word) for word in words])
    except SystemExit as stop:
        status = stop.code
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return status, stdout.getvalue()


def _json_of(*words):
    status, stdout = in_process(*words, "--json")
    return status, json.loads(stdout)


def _ended(done):
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def _without_rails(board):
    """A power sensor adds three seconds to each measurement."""
    board.remove("/sys/bus/i2c")
    return board


class Scenes:
    def __init__(self, folder):
        self._folder, self._endings = folder, {}
        # Without TensorFlow, which `run` would spend seconds on examining.
        environment = Environment(folder / "env")
        for package in OWN_SITE.glob("numpy*"):
            (environment.site / package.name).symlink_to(package)
        self.python = environment.python
        self.nano = _without_rails(make_board(folder, "nano")).path
        self._light = ("--python", self.python, "--root", self.nano)
        self._real = ("--python", sys.executable, "--root", self.nano)

    def play(self, name):
        if name not in self._endings:
            folder = self._folder / name
            shutil.rmtree(str(folder), ignore_errors=True)
            folder.mkdir()
            scene = getattr(self, "_" + name.replace("-", "_"))
            self._endings[name] = Ending(*scene(folder), folder)
        return self._endings[name]

    def _doctor(self, folder):
        board = make_board(folder, "nano")
        board.set_mode(1, pinned=False)
        return _json_of("doctor", "--quick", "--root", board.path, "--fail-on", "warning")

    def _doctor_snapshot(self, folder):
        return _json_of("doctor", "--root", FROZEN / "snapshot.json")

    def _load_time(self, folder):
        return _json_of("load-time", scripted_model(folder), "--runs", 2, *self._light)

    def _failed_load(self, folder):
        model = scripted_model(folder, "raise RuntimeError('the weights are damaged')")
        return _json_of("load-time", model, *self._light)

    def _interrupted(self, folder):
        model = scripted_model(folder, "time.sleep(60 * (self.process - 1))")
        words = command_line("load-time", model, "--runs", 2, "--json", *self._light)
        with subprocess.Popen(words, cwd=str(CHECKOUT), stdout=subprocess.PIPE) as command:
            while len(pids_of(model)) < 2 and command.poll() is None:
                time.sleep(0.02)
            command.send_signal(signal.SIGINT)
            stdout, _ = command.communicate()
        return command.returncode, json.loads(stdout.decode())

    def _infer(self, folder):
        model = scripted_model(folder)
        return _json_of("infer", model, "--runs", 1, "--fps", 200, *BRIEFLY, *self._light)

    def _explain(self, folder):
        return _json_of("explain", FROZEN / "program.log")

    def _explain_cause(self, folder):
        return _json_of("explain", "protobuf-pure-python")

    def _watch(self, folder):
        program = ("sh", "-c", 'cat "$0" >&2; exit 7', FROZEN / "program.log")
        return _ended(jetbench("watch", "--json", "--root", self.nano, "--", *program))

    def _compare_live(self, folder):
        sides = (scripted_model(folder), "--env-b", "TF_NUM_INTRAOP_THREADS=1")
        return _json_of("compare", *sides, "--runs", 2, *BRIEFLY, *self._light)

    def _compare_saved(self, folder):
        return _json_of("compare", FROZEN / "records/fast.json", FROZEN / "records/slow.json")

    def _run(self, folder):
        """A later night of robot-1, whose baseline is pinned."""
        model = {"path": str(scripted_model(folder)), "measure": "load-time"}
        config = {"models": [model], "runs": 1, "gate": "load_s", "telemetry": "none"}
        (folder / "suite.yaml").write_text(json.dumps(config))
        words = (folder / "suite.yaml", "--store", thawed("history.sqlite", folder), *self._light)
        variables = {"JETBENCH_BOARD_ID": "robot-1", "JETBENCH_IMAGE": "robot:3"}
        variables["TMPDIR"] = str(folder)  # So that it waits for no other run.
        return _ended(jetbench("run", *words, "--json", env=variables))

    def _run_every_key(self, folder):
        nano = Jetson(folder, "nano", mode=1)
        _without_rails(nano.board)
        scripted_model(folder)
        (folder / "env").symlink_to(self._folder / "env")
        (folder / "layers.py").write_text("")
        np.save(str(folder / "inputs.npy"), np.ones((3, 2), "float32"))
        words = command_line("run", thawed("suite.yaml", folder), "--json", "--fail-on", "never")
        return _ended(nano.run(words, TMPDIR=str(folder)))

    def _history(self, folder):
        return _json_of("history", "--store", thawed("history.sqlite", folder))

    def _baseline(self, folder):
        return _json_of("history", "baseline", "--store", thawed("history.sqlite", folder))

    def _export(self, folder):
        store = thawed("history.sqlite", folder)
        return _json_of("history", "export", folder / "export.json", "--store", store)

    def _import(self, folder):
        return _json_of("history", "import", FROZEN / "export.json", "--store", folder / "new")

    def _fix_plan(self, folder):
        return _json_of("fix", "--root", FROZEN / "snapshot.json")

    def _fix_apply(self, folder):
        nano = Jetson(folder, "nano", mode=0)
        _without_rails(nano.board)
        # The command has no --duration, and so would call the model for seconds.
        source = (
            "import jetbench\n"
            "print(jetbench.fix_machine(\n"
            "    ['clocks-not-pinned'], apply=True, confirm=lambda plan: plan.details['plan'],\n"
            f"    measure={str(scripted_model(folder))!r}, python={self.python!r},\n"
            "    runs=1, duration_s=0.05, telemetry='none',\n"
            ").to_json())"
        )
        return _ended(nano.python(source))

    def _fix_undo(self, folder):
        """Leaves the files of the board from before the fixes, and from after the undo."""
        nano = Jetson(folder, "nano", mode=1)
        package = "/var/env/lib/python3.6/site-packages/tensorflow"
        nano.board.write(f"{package}/python/__init__.py", b"")
        nano.board.write(f"{package}/__pycache__/__init__.cpython-36.pyc", b"stale")
        nano.board.file(f"{package}/__pycache__").chmod(0o755)  # As archived, whatever the umask.
        nano.board.file(f"{package}/__pycache__/__init__.cpython-36.pyc").chmod(0o644)
        before = nano.state()

        nano.board.set_mode(0, pinned=True)
        unit = "/etc/systemd/system/jetbench-clocks.service"
        nano.board.write(unit, "[Unit]")
        nano.board.link("/etc/systemd/system/multi-user.target.wants/jetbench-clocks.service", unit)
        for compiled in (package, f"{package}/python"):
            nano.board.write(f"{compiled}/__pycache__/__init__.cpython-36.pyc", b"fresh")
        shutil.copytree(str(FROZEN / "journal"), str(nano.journal.parent))

        ending = _ended(nano.fix("--undo", "--json"))
        self.left_by_undo = before ^ nano.state()
        return ending

    def _tune_power_modes(self, folder):
        xavier = Jetson(folder, "agx-xavier", mode=7, pinned=True)
        source = (
            "import jetbench\n"
            "print(jetbench.tune_power_modes(\n"
            f"    {str(scripted_model(folder))!r}, 60000, python={self.python!r},\n"
            "    runs=1, duration_s=0.05, telemetry='none',\n"
            ").to_json())"
        )
        return _ended(xavier.python(source))

    # The rest start TensorFlow.

    def _inspect(self, folder):
        return _json_of("inspect", FROZEN / "cnn.h5", *self._real)

    def _infer_keras(self, folder):
        return _json_of("infer", FROZEN / "cnn.h5", "--runs", 1, *BRIEFLY, *self._real)

    def _infer_tuned(self, folder):
        return _json_of("infer", thawed("tuned", folder), "--runs", 1, *BRIEFLY, *self._real)

    def _tune(self, folder):
        """Over the released folder. The budget leaves time for the original alone."""
        out = thawed("tuned", folder)
        shortest = ("--runtime", "tflite", "--goal", "startup", "--runs", 1, "--budget", 1)
        words = (FROZEN / "cnn.h5", "--out", out, *shortest, "--telemetry", "none", *self._real)
        return _json_of("tune", *words)

"""Runs commands as root in private namespaces, where a folder stands in for what they change."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jetbench.board import read_board
from tests.support.board_specs import UNCAPPED
from tests.support.boards import CPUS, LOWEST_CPU_KHZ, LOWEST_GPU_HZ, make_board
from tests.support.cli import CHECKOUT, command_line

SELECTOR = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"
FAN = "/sys/devices/pwm-fan/target_pwm"
_UNSHARE = ["unshare", *(["--map-root-user"] if os.getuid() else [])]
_UNSHARE += ["--mount", "--pid", "--cgroup", "--fork", "--mount-proc"]
# A new root, since the marks of a container that the tests run in cannot be hidden by a mount.
_ENTER = r"""
set -eu
[ $$ = 1 ]
files=$1 new=$2 start=$3
shift 3
mount -n -t tmpfs -o mode=755,unbindable tmpfs "$new"
for path in /*; do
    if [ -L "$path" ]; then cp -P "$path" "$new$path"
    elif [ -d "$path" ]; then
        mkdir "$new$path"
        case $path in /etc | /sys | /var) own=$files$path ;; *) own= ;; esac
        if [ -d "$own" ]; then mount -n --bind "$own" "$new$path"
        elif [ "$path" != /run ]; then mount -n --rbind "$path" "$new$path"
        fi
    fi
done
[ ! -e "$files/.dockerenv" ] || : > "$new/.dockerenv"
chroot "$new" sh -c 'cd "$0" && exec "$@"' "$start" "$@"
"""


class Unavailable(pytest.skip.Exception):
    """Skips a test; a benchmark can catch it."""


def contents(folder, leave_out=()):
    """Everything under a folder, as a set of path, owner, mode and checksum."""
    found = set()
    for parent, folders, files in os.walk(str(folder)):
        folders[:] = [name for name in folders if name not in leave_out]
        for path in (Path(parent, name) for name in folders + files):
            facts = path.lstat()
            found.add((str(path.relative_to(folder)), facts.st_uid, facts.st_mode, _digest(path)))
    return found


def _digest(path):
    if path.is_symlink():
        return os.readlink(str(path))
    return "" if path.is_dir() else hashlib.sha256(path.read_bytes()).hexdigest()[:12]


class Machine:
    """This machine, with a /var of its own for the journal."""

    def __init__(self, folder, files=None):
        if not shutil.which("unshare"):
            raise Unavailable("unshare is needed")
        refusal = subprocess.run([*_UNSHARE, "true"], stderr=subprocess.PIPE).stderr.decode()
        if refusal:
            raise Unavailable(f"private namespaces are not allowed here: {refusal.strip()}")
        self.files = files or folder / "files"
        self.journal = self.files / "var/lib/jetbench/journal.json"
        self._new_root = folder / "new-root"
        for made in (self.files / "var/lib", self._new_root):
            made.mkdir(parents=True, exist_ok=True)

    def run(self, argv, stdin=b"", cwd=CHECKOUT, **variables):
        left_out = (SELECTOR, "PYTHONDONTWRITEBYTECODE", "SUDO_UID", "VIRTUAL_ENV")
        environment = {k: v for k, v in os.environ.items() if k not in left_out}
        environment["PATH"] = "/var/tools:/usr/sbin:/usr/bin:/sbin:/bin"
        done = subprocess.run(
            [
                *_UNSHARE,
                "sh",
                "-c",
                _ENTER,
                "sh",
                *map(str, [self.files, self._new_root, cwd, *argv]),
            ],
            input=stdin,
            env={**environment, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            timeout=1800,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def fix(self, *arguments, **options):
        return self.run(command_line("fix", *arguments), **options)

    def record(self, *arguments, **options):
        done = self.fix("--json", *arguments, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def python(self, source, **options):
        return self.run([sys.executable, "-c", source], **options)


class Jetson(Machine):
    """A simulated board in the given mode, with NVIDIA's two tools."""

    def __init__(self, folder, name, mode, pinned=False):
        self.board = board = make_board(folder, name)
        super().__init__(folder, board.path)
        spec = board.spec
        effects = {f"{CPUS}/cpu0/cpuidle/state1/disable": 1}
        effects.update({FAN: 255} if board.release == 32 else {})
        board.set_mode(mode, pinned)
        for path, value in effects.items():
            board.write(path, value if pinned else 0)
        board.file("/etc/systemd/system/multi-user.target.wants").mkdir(parents=True)
        board.write("/etc/passwd", "root:x:0:0::/root:/bin/sh")
        self._tools = {
            "cores": spec.modes[0].cores,
            "devfreq": board.devfreq,
            "lowest_khz": LOWEST_CPU_KHZ,
            "lowest_hz": LOWEST_GPU_HZ,
            "pinned": effects,
            "modes": {
                each.id: each._replace(
                    cpu_khz=spec.cpu_khz if each.cpu_khz == UNCAPPED else each.cpu_khz,
                    gpu_hz=spec.gpu_hz if each.gpu_hz == UNCAPPED else each.gpu_hz,
                )._asdict()
                for each in spec.modes
            },
        }
        stand_in = Path(__file__).with_name("nvidia_tools.py")
        for tool in ("nvpmodel", "jetson_clocks"):
            script = f'#!/bin/sh\nexec "{sys.executable}" -IS "{stand_in}" {tool} "$@"'
            board.write(f"/var/tools/{tool}", script)
            board.file(f"/var/tools/{tool}").chmod(0o755)
        self.set_tools()

    def set_tools(self, **behaviour):
        """`faulty_call` counts from now. `fault`: "nothing" or "half", then any signal."""
        self.board.write("/var/tools/tools.json", json.dumps({**self._tools, **behaviour}))
        self.board.write("/var/tools/calls", b"")

    def calls(self):
        return self.board.root.text("/var/tools/calls").splitlines()

    def state(self):
        return contents(self.files, leave_out=["tools"])

    def mode_and_pinned(self):
        facts = read_board(self.board.root)
        return facts["power_mode"]["id"], facts["clocks_pinned"]

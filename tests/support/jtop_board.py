"""The real jtop service on a simulated Jetson, inside private namespaces.

    with JtopBoard(make_board(tmp_path, "orin-nano"), "4.3.2") as live:
        done = live.run(command_line("infer", model, "--json"))

The folder board becomes the /sys and /etc of every command that is run, so changing it changes
what they see. Nothing reaches the host, and every process ends with the namespaces.
"""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.cli import CHECKOUT

VERSIONS = ("4.3.2", "7.2.2")
_UNSHARE = ["unshare", "--map-root-user", "--mount", "--net", "--pid", "--fork", "--mount-proc"]
_SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

# Runs as pid 1 with the board's folder and the base prefix of jtop's Python.
_BUILD = r"""
set -eu
[ $$ = 1 ]
board=$1
mount -n -t tmpfs -o mode=755 tmpfs /run
# On aarch64 the service probes /dev/i2c-*, which must never be a real bus.
mkdir -p /run/dev/shm /run/proc
chmod 1777 /run/dev/shm
for device in null zero urandom; do
    : > /run/dev/$device
    mount -n --bind /dev/$device /run/dev/$device
done
mount -n --rbind /run/dev /dev
mount -n --bind "$board/sys" /sys
overlay() {
    mkdir -p "/run/upper$1" "/run/work$1"
    [ ! -d "$board$1" ] || cp -a "$board$1/." "/run/upper$1"
    mount -n -t overlay -o "lowerdir=$1,upperdir=/run/upper$1,workdir=/run/work$1" overlay "$1"
}
case $2 in /usr|/usr/local*) ;; *) overlay "$2" ;; esac  # The service writes under its prefix.
for folder in /etc /usr/bin /usr/local; do overlay $folder; done
mount -n --bind "$board/proc/stat" /proc/stat
echo built
read -r _ || true  # Until the test lets go, or dies.
"""

# The only patch to jtop: without it the service looks for a PC's firmware tables.
_LAUNCHER = """#!{python}
import platform
platform.machine = lambda: "aarch64"
from jtop.__main__ import main
main()
"""

_NVPMODEL = """#!/bin/sh
case $1 in
-q) printf 'NV Power Mode: {name}\\n{id}\\n' ;;
*) printf 'NVPM VERB: PM_CONFIG: DEFAULT={name}({id})\\n'
   printf 'NVPM VERB: POWER_MODEL: ID={id} NAME={name}\\n' ;;
esac
"""


class Unavailable(pytest.skip.Exception):
    """Skips a test; a benchmark can catch it."""


def jtop_python(version):
    folder = os.environ.get("JETBENCH_JTOP_VENVS")
    if not folder:
        raise Unavailable("JETBENCH_JTOP_VENVS is not set; scripts/install-jtop fills that folder")
    python = Path(folder).absolute() / version / "bin" / "python"
    if not python.exists():
        raise Unavailable(f"jtop {version} is not in {folder}")
    return str(python)


class JtopBoard:
    """`client` is the version of the `jtop` command on PATH, if it is not the service's."""

    def __init__(self, board, version, client=None):
        self.board = board
        self.python = jtop_python(version)
        client_bin = os.path.dirname(jtop_python(client or version))
        self._environment = {**os.environ, "PATH": f"{client_bin}:{_SYSTEM_PATH}"}
        self._started = []

    def __enter__(self):
        if not (shutil.which("unshare") and shutil.which("nsenter")):
            raise Unavailable("unshare and nsenter are needed")
        refusal = subprocess.run([*_UNSHARE, "true"], stderr=subprocess.PIPE).stderr.decode()
        if refusal:
            raise Unavailable(f"private namespaces are not allowed here: {refusal.strip()}")
        self._add_what_jtop_needs()
        prefix = subprocess.check_output([self.python, "-c", "import sys; print(sys.base_prefix)"])
        self._holder = subprocess.Popen(
            [*_UNSHARE, "sh", "-c", _BUILD, "sh", str(self.board.path), prefix.decode().strip()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": _SYSTEM_PATH},
        )
        try:
            assert self._holder.stdout.readline() == b"built\n", "the board could not be mounted"
            self._start_service()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._holder.stdin.close()
        for process in self._started:
            process.communicate()
        self._holder.wait()
        self._holder.stdout.close()

    def start(self, argv, env=None, **options):
        """Start a command on the board, in the checkout."""
        spaces = f"/proc/{self._holder.pid}/ns"
        enter = [f"--user={spaces}/user", f"--mount={spaces}/mnt", f"--net={spaces}/net"]
        enter += [f"--pid={spaces}/pid_for_children", "--preserve-credentials"]
        process = subprocess.Popen(
            ["nsenter", *enter, "sh", "-c", 'cd "$0" && exec "$@"', *map(str, [CHECKOUT, *argv])],
            env={**self._environment, **(env or {})},
            start_new_session=True,
            universal_newlines=True,
            **{"stdout": subprocess.PIPE, **options},
        )
        self._started.append(process)
        return process

    def run(self, argv, env=None):
        process = self.start(argv, env, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(timeout=600)
        self._started.remove(process)
        return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)

    def start_python(self, code):
        """In the interpreter of the tests, which has no jtop."""
        return self.start([sys.executable, "-u", "-c", code])

    def signal_service(self, number):
        (shell,) = psutil.Process(self.service.pid).children()
        for process in shell.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def _start_service(self):
        # Under a shell, since nsenter stops with its child and would then never reap it.
        self.service = self.start(
            ["sh", "-c", "/usr/local/sbin/jtop --force; exit"],
            env={"JTOP_SERVICE": "True", "PATH": _SYSTEM_PATH},
            stderr=subprocess.STDOUT,
        )
        log = ""
        while "service ready" not in log:
            line = self.service.stdout.readline()
            assert line, f"the jtop service ended:\n{log}"
            log += line

    def _add_what_jtop_needs(self):
        """jtop reaches the same files by other paths than jetbench does."""
        board, root = self.board, self.board.root
        board.write("/etc/group", "root:x:0:\njtop:x:0:")
        for path, script in {
            "/usr/local/sbin/jtop": _LAUNCHER.format(python=self.python),
            "/usr/bin/nvpmodel": _NVPMODEL.format(**board.spec.modes[0]._asdict()),
        }.items():
            board.write(path, script)
            board.file(path).chmod(0o755)
        for zone in root.glob("/sys/class/thermal/thermal_zone*"):
            board.link(f"/sys/devices/virtual/thermal/{os.path.basename(zone)}", zone)
        for chip in root.glob("/sys/bus/i2c/drivers/ina3221*/*"):
            board.write(f"{chip}/name", chip.split("/")[-2])
            board.link(f"/sys/bus/i2c/devices/{os.path.basename(chip)}", chip)
        for clocks in root.glob("/sys/devices/system/cpu/cpu*/cpufreq"):
            for name in ("min", "cur"):
                board.write(
                    f"{clocks}/cpuinfo_{name}_freq", root.read(f"{clocks}/scaling_min_freq")
                )
        cores = board.spec.modes[0].cores
        ticks = [f"cpu{core} 100 0 100 800 0 0 0 0 0 0" for core in ["", *range(cores)]]
        board.write("/proc/stat", "\n".join([*ticks, "intr 0", "btime 1700000000"]))
        for name in ("rate", "min_rate", "max_rate"):
            board.write(f"/sys/kernel/debug/bpmp/debug/clk/emc/{name}", 2133000000)
        board.write("/sys/kernel/debug/cactmon/mc_all", 1066500)

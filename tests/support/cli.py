"""Runs the real command in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.schema import well_typed

CHECKOUT = Path(__file__).resolve().parents[2]
ASCII_LOCALE = {"LC_ALL": "C", "LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
BRIEF_CALLS = ("--duration", "0.1")  # For a tuning whose outcome does not hang on its timings.


def on_one_core():
    """For a process to run first. ONNX Runtime's threads would spin on the other tests' cores."""
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [cores[os.getpid() % len(cores)]])


def command_line(*arguments):
    return [sys.executable, "-m", "jetbench", *map(str, arguments)]


def jetbench(*arguments, env=None, stdin=b"", cwd=CHECKOUT, one_core=False):
    done = subprocess.run(
        command_line(*arguments),
        cwd=str(cwd),
        env={**os.environ, **(env or {})},
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        timeout=600,
        preexec_fn=on_one_core if one_core else None,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def record_of(*arguments, **options):
    """The JSON record of a command, and its exit status."""
    done = jetbench(arguments[0], "--json", *arguments[1:], **options)
    assert done.stdout, done.stderr
    record = json.loads(done.stdout)
    return well_typed(record) if "format" in record else record, done.returncode


def findings_by_id(record):
    return {finding["id"]: finding for finding in record["findings"]}


def alarms(record):
    """Ids of the findings that ask for action, but for the one that other tests can cause."""
    found = {f["id"] for f in record["findings"] if f["severity"] in ("error", "warning")}
    return found - {"busy-machine"}


def values(result):
    return {name: metric["value"] for name, metric in result["metrics"].items()}


def refusal(*arguments, **options):
    """The message of a command that must end as bad input."""
    done = jetbench(*arguments, **options)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr

"""What is read out of another process, and out of its source."""

import dis
import json
import os
import random
import subprocess
import sys
import threading
import time
import types

import pytest

from jetbench.profile import injection, sampler
from jetbench.profile.inbox import Inbox
from jetbench.profile.line_tables import line_starts
from jetbench.profile.loops import Lane
from jetbench.profile.sources import Sources
from jetbench.profile.spans import Place
from jetbench.profile.stacks import Ended, Layout, StackReader
from tests.profile.programs import PRELUDE, write_program


def started(tmp_path, script, name="app.py"):
    """It has printed a line, and ends when its input does."""
    (tmp_path / name).write_text(script + "\nprint(flush=True); sys.stdin.read()", encoding="utf-8")
    injection.write_request(str(tmp_path), [], False, False)
    environment = injection.agent_environment(str(tmp_path), os.environ, True)
    program = subprocess.Popen(
        [sys.executable, name],
        cwd=str(tmp_path),
        env={**environment, "LC_ALL": "C.UTF-8"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    program.stdout.readline()
    [notes] = tmp_path.glob("*.notes")
    inbox = Inbox(str(notes.with_suffix("")))
    inbox.read_notes()
    return program, inbox


def go_on(program):
    """From one wait for input to the next line that it prints."""
    os.write(program.stdin.fileno(), b"\n")
    program.stdout.readline()


@pytest.mark.stack
def test_each_threads_stack_is_read_with_its_names_and_lines(tmp_path):
    script = (
        "import sys, threading\nheld, inside = threading.Lock(), threading.Event()\n"
        "def gr\u00f6\u00dfe():\n    inside.set(); held.acquire()\n"
        "def \u76f8\u673a():\n    list(gr\u00f6\u00dfe() for _ in [1])\n"
        "held.acquire(); threading.Thread(target=\u76f8\u673a, daemon=True).start(); inside.wait()"
    )
    program, inbox = started(tmp_path, script)
    reader = StackReader(program.pid, Layout(**inbox.process["layout"]))
    main, other = (
        [
            (place.function.rpartition(".")[2], place.line)
            for place in stack
            if "app" in place.file[-6:]
        ]
        for stack in reader.stacks().values()
    )
    assert main == [("<module>", 8)]
    assert other == [("\u76f8\u673a", 6), ("<genexpr>", 6), ("gr\u00f6\u00dfe", 4)]
    program.communicate()
    with pytest.raises(Ended):
        reader.stacks()


def test_code_at_the_address_of_freed_code_is_not_taken_for_it(tmp_path, monkeypatch):
    script = (
        "import sys\nfor name in ('one.py', 'two.py'):\n"
        "    code = None\n"
        "    code = compile('print(flush=True); sys.stdin.readline()', name, 'exec')\n"
        "    exec(code)"
    )
    monkeypatch.setattr("jetbench.profile.stacks._FORGET_AFTER_S", -1)
    program, inbox = started(tmp_path, script)
    reader, files = StackReader(program.pid, Layout(**inbox.process["layout"])), []
    for _ in range(2):
        [stack] = reader.stacks().values()
        files.append(stack[1].file)
        go_on(program)
    program.communicate()
    assert files == ["one.py", "two.py"]


def test_spans_that_the_ring_has_lost_are_known_to_be_lost(tmp_path):
    program, inbox = started(tmp_path, "import sys, time\nfor _ in range(9000): time.sleep(0)")
    spans = inbox.spans()
    program.communicate()
    assert inbox.has_lost_spans and len(spans) == 9000 - 8192
    assert all(one.end <= other.start for one, other in zip(spans, spans[1:]))


def test_the_very_first_span_is_read_at_once(tmp_path):
    script = "import sys, time\nprint(flush=True); sys.stdin.readline(); time.sleep(0)"
    program, inbox = started(tmp_path, script)
    go_on(program)
    spans = inbox.spans()
    program.communicate()
    assert len(spans) == 1


def test_no_sample_at_a_start_ups_slow_pace_falls_among_the_frames(tmp_path, monkeypatch):
    write_program(tmp_path, "")
    body = "print(flush=True); sys.stdin.readline(); session.run(None, {'x': x})"
    program, _ = started(tmp_path, PRELUDE + body)
    before, after = [], []
    has_a_result, enough = threading.Event(), threading.Event()
    cpu_times = iter([0, 1])  # One dear sample, as of a deep stack of imports.

    def add_sample(lane, moment, stack, seconds, late_s):
        (after if has_a_result.is_set() else before).append(seconds)

    def sleep(seconds):
        if before and not has_a_result.is_set():
            go_on(program)
            has_a_result.set()
        if after:
            enough.set()
        time.sleep(seconds)

    monkeypatch.setattr(Lane, "add_sample", add_sample)
    monkeypatch.setattr(sampler, "_cpu_time", lambda: next(cpu_times, 1))
    clock = types.SimpleNamespace(sleep=sleep, monotonic=time.monotonic)
    monkeypatch.setattr(sampler, "time", clock)
    with sampler.Sampler(str(tmp_path)):
        enough.wait(60)
    program.communicate()
    assert (before[0], after[0]) == (0.1, 0.001)


def random_source(generator):
    pieces = (
        "a = f(b,\n\n c)",
        "for a in b:\n    c += 1",
        "try:\n    f()\nfinally:\n    g()",
        "while a:\n    a = [" + "b + 1, " * 90 + "]",
        "\n" * 300 + "a = 1",
        "with a as b:\n    pass",
    )
    return "\n".join(generator.choice(pieces) for _ in range(8))


@pytest.mark.stack
@pytest.mark.parametrize("seed", range(20))
def test_line_tables_are_read_as_python_reads_them(seed):
    code = compile(random_source(random.Random(seed)), "app.py", "exec")
    table = getattr(code, "co_linetable", None) or code.co_lnotab
    starts = line_starts(table, code.co_firstlineno, sys.version_info[1])
    for offset, line in dis.findlinestarts(code):
        assert line in (None, [each for start, each in starts if start <= offset][-1])


@pytest.mark.parametrize("version", [6, 10, 11])
def test_a_torn_line_table_gives_lines_and_no_error(version):
    generator = random.Random(version)
    for length in range(200):
        assert line_starts(bytes(generator.randrange(256) for _ in range(length)), 1, version)


@pytest.mark.parametrize(
    "content",
    [
        b"if a:\n\tb = f(\n\t\tc,  # Why.\n\t\t'print(\xc3\xa9)')\n",
        b"\xef\xbb\xbfif a:\r\n    b = f(\r\n        c,\r\n        'print(\xc3\xa9)'\r\n    )",
        b"# coding: latin-1\nb = f(c, \\\n\n'print(\xe9)')\n$ not Python '",
    ],
)
def test_any_line_of_a_statement_gives_the_whole_however_the_file_was_saved(tmp_path, content):
    (tmp_path / "app.py").write_bytes(content)
    statement = Sources([], (), "/", str(tmp_path)).statement(Place("app.py", "<module>", 4, 0))
    assert statement == (2, "b = f(c, 'print(\u00e9)')", "b=f(c,)")


def test_the_agents_notes_are_whole_lines_of_json(tmp_path):
    program, inbox = started(tmp_path, "import sys")
    program.communicate()
    [notes] = tmp_path.glob("*.notes")
    with notes.open("a") as file:
        file.write(json.dumps({"kind": "fault", "message": "half"})[:20])
    inbox.read_notes()
    assert (inbox.process["pid"], inbox.fault) == (program.pid, "")

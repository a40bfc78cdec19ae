"""A suite that holds a command in place of a model."""

import json
import subprocess
import sys

import pytest

from jetbench.errors import InputError
from jetbench.suite.config import read_suite
from tests.profile.programs import run_in, write_program
from tests.support.cli import ASCII_LOCALE, findings_by_id
from tests.support.schema import well_typed

LOOP = "while True:\n    session.run(None, {{'x': x}})\n    time.sleep({})\n"


def night(folder, entry, **environment):
    config = f"store: nights.sqlite\ntelemetry: none\nbusy_above: 100%\nmodels:\n- {entry}\n"
    (folder / "suite.yaml").write_bytes(config.encode())
    words = "run", folder / "suite.yaml", "--json"
    done = run_in(folder.parent, *words, TMPDIR=str(folder), **environment)
    return well_typed(json.loads(done.stdout)), done.returncode


@pytest.mark.once
def test_a_night_on_which_the_whole_program_is_slower_fails(tmp_path):
    entry = (
        f"{{command: {sys.executable} app.py, duration: 0.6 s, budgets: {{frames_per_s: 20 fps}}}}"
    )
    write_program(tmp_path, LOOP.format(0.005))
    first, status = night(tmp_path, entry)
    [result] = first["results"]
    assert (status, first["verdict"], result["model"], result["runs"]) == (
        0,
        "no-baseline",
        "app.py",
        3,
    )
    assert first["profile"]["frames"] > 3 and "low" in result["metrics"]["frame_ms"]
    write_program(tmp_path, LOOP.format(0.1))
    second, status = night(tmp_path, entry)
    assert (status, second["verdict"]) == (1, "slower")
    assert findings_by_id(second)["budget-broken"]["evidence"].startswith("app.py: frames_per_s is")
    (tmp_path / "second.json").write_text(json.dumps(second))
    assert run_in(tmp_path, "report", "second.json", "--html", "page.html").returncode == 0
    assert "frames a second" in (tmp_path / "page.html").read_text()


def test_a_command_that_fails_is_a_failed_result_with_its_output(tmp_path):
    record, status = night(tmp_path, "{command: echo no camera && exit 4, name: door}")
    [result] = record["results"]
    assert (status, result["reason"]) == (3, "The command exited with 4.")
    assert result["output"] == "no camera\n"


def test_the_stack_is_that_of_the_command_which_needs_no_tensorflow(tmp_path):
    subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", str(tmp_path / "own")])
    record, _ = night(tmp_path, "{command: own/bin/python -c pass}")
    assert record["stack"]["python"]["executable"] == str(tmp_path / "own/bin/python")
    assert "tensorflow" not in record["stack"]
    assert "tensorflow-missing" not in findings_by_id(record)


def test_a_command_with_accents_runs_in_a_timers_ascii_locale(tmp_path):
    record, status = night(tmp_path, "{command: [sh, -c, echo zo\xeb; exit 4]}", **ASCII_LOCALE)
    assert (status, record["results"][0]["output"]) == (3, "zo\xeb\n")


@pytest.mark.parametrize(
    "entry, words, name",
    [
        (
            "python3 -u 'my app.py' --camera 0",
            ["python3", "-u", "my app.py", "--camera", "0"],
            "my app.py",
        ),
        ("[python3, -m, tracker, 0]", ["python3", "-m", "tracker", "0"], "tracker"),
        ("cd src && python3 app.py", ["sh", "-c", "cd src && python3 app.py"], "app.py"),
        ("./run.sh", ["./run.sh"], "run.sh"),
    ],
)
def test_a_command_is_read_as_people_type_it(tmp_path, entry, words, name):
    (tmp_path / "suite.yaml").write_text(f"models:\n- command: {entry}\n")
    [model] = read_suite(str(tmp_path / "suite.yaml")).models
    assert (model.command, model.name) == (words, name)


@pytest.mark.parametrize(
    "entry, message",
    [
        ("{command: python3 app.py, path: model.h5}", "cannot have path"),
        ("{command: python3 app.py, budgets: {latency_p50_ms: 5 ms}}", "budget for latency_p50_ms"),
        ("{path: model.h5, budgets: {frame_ms: 5 ms}}", "budget for frame_ms"),
        ("{path: model.h5, use: tuned}", "cannot have use"),
        ("{command: python3 'app.py}", "cannot be split"),
    ],
)
def test_keys_of_the_other_kind_are_refused(tmp_path, entry, message):
    (tmp_path / "suite.yaml").write_text(f"models:\n- {entry}\n")
    with pytest.raises(InputError, match=message):
        read_suite(str(tmp_path / "suite.yaml"))

import json

import pytest

import jetbench
from jetbench.cli import parse
from tests.released.frozen import FROZEN, frozen_json
from tests.released.scenes import in_process

NAMES = frozen_json("names.json")

# Each entry is one use of a flag, with a value that is not its default.
MACHINE = ["--python python3", "--root board"]
OUTPUT = ["--json", "--save a.json", "--markdown a.md", "--html a.html", "--silence sd-card-io"]
JUDGED = [*OUTPUT, "--fail-on warning", "--fail-on never"]
TELEMETRY = [f"--telemetry {name}" for name in ("jtop", "sysfs", "tegrastats", "nvml", "none")]
MODEL = ["--signature serve", "--output y", "--import layers.py", "--timeout 1.5", "--verbose"]
MODEL += [*MACHINE, *JUDGED]
TIMING = ["--runs 7", "--budget 1.5", "--cold", "--device cpu", "--device gpu", "--input frames"]
TIMING += ["--shape 1,224,224,3", "--shape a=1,2 --shape b=3", "--batch 4", "--batch 1,4,8"]
TIMING += ["--pixel-range=-1,1", *TELEMETRY, *MODEL]
PACED = ["--duration 1.5", "--fps 29.97", *TIMING]
FLAGS = {
    "doctor": ["--quick", "--list", "--only power-mode", *MACHINE, *JUDGED],
    "load-time model": TIMING,
    "infer model": ["--no-trace", "--no-call-styles", *PACED],
    "inspect model": MODEL,
    "watch": ["-- python3 app.py --camera 0", *TELEMETRY, *MACHINE, *OUTPUT],
    "explain -": JUDGED,
    "snapshot board.json": ["--quick", *MACHINE],
    "tune model": [
        *(f"--goal {goal}" for goal in ("startup", "throughput", "memory", "energy")),
        *["--out fast", "--runtime tflite", "--runtime tensorflow,onnx,tensorrt", "--install"],
        *["--tolerance 0.01", "--allow-reduced-precision", "--score-threshold 0.5"],
        *["--compare-with check.py", "--power-modes", "--max-latency 33.3", *TIMING],
    ],
    "fix": [
        *["power-mode clocks-not-pinned", "--apply", "--undo", "-y", "--yes", "--at-boot"],
        *["--wheel a.whl", "--measure model", "--runs 7", "--input frames", *MACHINE, *JUDGED],
    ],
    "compare a": [
        *["b", "--metric ready_s", "--threshold 2", "--threshold 0.5%", "--python-a python3"],
        *["--python-b python3", "--env-a NAME=1", "--env-b NAME=1", *PACED],
    ],
    "run": ["suite.yaml", "--model model", "--store a.sqlite", "--reports folder", *PACED],
    "history": ["--store a.sqlite", "--board robot", "--model detector", "--last 30", *OUTPUT],
    "history export a.csv": ["--store a.sqlite", "--board robot", "--json"],
    "history import a.csv": ["b.json", "--store a.sqlite", "--json"],
    "history baseline": [
        *["--store a.sqlite", "--board robot", "--model detector", "--json"],
        *["--accept", "--accept r1", "--pin r1", "--pin r1 r2"],
    ],
    "report a.json b.json --html a.html": ["--html b.html"],
}
REPEATABLE = {
    "doctor --only": ("power-mode", "clocks-not-pinned"),
    "doctor --silence": ("power-mode", "clocks-not-pinned"),
    "infer model --output": ("a", "b"),
    "infer model --import": ("a", "b"),
    "infer model --shape": ("a=1", "b=2"),
    "compare model --env-a": ("A=1", "B=2"),
    "compare model --env-b": ("A=1", "B=2"),
}


@pytest.fixture(autouse=True)
def in_a_writable_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parsed(line):
    try:
        return vars(parse(line.split()))
    except SystemExit:
        pytest.fail(f"refused: jetbench {line}")


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_and_choice_is_taken_and_changes_something(command):
    plain = parsed(command)
    assert [use for use in FLAGS[command] if parsed(f"{command} {use}") == plain] == []


@pytest.mark.parametrize("flag", REPEATABLE)
def test_a_repeated_flag_keeps_both_values(flag):
    first, second = REPEATABLE[flag]
    assert parsed(f"{flag} {first} {flag.split()[-1]} {second}") != parsed(f"{flag} {second}")


@pytest.mark.parametrize(
    "one, other",
    [
        ("doctor", "doctor --fail-on error"),
        ("infer model", "infer model --telemetry auto"),
        ("compare a b", "compare a b --threshold 5%"),
        ("history", "history --last 100"),
        ("history baseline --accept", "history baseline --accept latest"),
        ("history --store a baseline", "history baseline --store a"),
        ("tune model --goal startup --goal latency", "tune model --goal latency"),
        ("fix -y", "fix --yes"),
    ],
)
def test_defaults_and_short_forms_mean_what_they_did(one, other):
    assert parsed(one) == parsed(other)


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_the_help_names_every_command(flag):
    status, text = in_process(flag)
    assert status == 0 and {command.split()[0] for command in FLAGS} <= set(text.split())


def test_the_version_is_printed():
    assert in_process("--version") == (0, f"jetbench {jetbench.__version__}\n")


@pytest.mark.parametrize(
    "scene, status",
    [
        ("explain-cause", 0),
        ("history", 0),
        ("doctor", 1),  # A warning, under --fail-on warning.
        ("compare-saved", 1),  # The verdict `slower`.
        ("run-every-key", 1),  # A broken budget, under --fail-on never.
        ("failed-load", 3),
        ("interrupted", 130),
        ("watch", 7),  # Its program's.
    ],
)
def test_each_ending_keeps_its_exit_status(scenes, scene, status):
    assert scenes.play(scene).status == status


def test_an_error_gives_1_unless_it_is_silenced_or_never_fails(tmp_path):
    (tmp_path / "log").write_text("TypeError: Descriptors cannot be created directly.\n")
    assert in_process("explain", "log")[0] == 1
    assert in_process("explain", "log", "--fail-on", "never")[0] == 0
    assert in_process("explain", "log", "--silence", "protobuf-too-new")[0] == 0


@pytest.mark.parametrize(
    "line", ["", "no-such-command", "doctor --no-such-flag", "infer no-such-model"]
)
def test_bad_usage_or_input_gives_2(line):
    assert in_process(*line.split()) == (2, "")


def test_watch_gives_128_plus_the_signal_that_ended_its_program(scenes):
    words = ("--telemetry", "none", "--root", scenes.nano, "--", "sh", "-c", "kill -TERM $$")
    assert in_process("watch", *words)[0] == 143


def test_every_released_id_can_be_silenced():
    flags = [f"--silence={each}" for each in NAMES["causes"] + NAMES["other_silences"]]
    status, stdout = in_process("explain", FROZEN / "program.log", "--json", *flags)
    assert status == 0 and "noise-dataset-on-cpu" in json.loads(stdout)["silenced"]


def test_every_released_cause_can_be_explained():
    def explained(cause):
        status, stdout = in_process("explain", cause, "--json")
        return status == 0 and json.loads(stdout)["explanation"]

    assert [cause for cause in NAMES["causes"] if not explained(cause)] == []


def test_every_released_check_can_be_asked_for():
    flags = [f"--only={each}" for each in NAMES["checks"]]
    _, stdout = in_process("doctor", "--root", FROZEN / "snapshot.json", "--json", *flags)
    assert "power-mode" in [finding["id"] for finding in json.loads(stdout)["findings"]]

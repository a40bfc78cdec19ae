from jetbench.board import read_board
from jetbench.board.opening import open_root
from jetbench.record import Record
from jetbench.record.differences import differences
from tests.record.made_up import record_with, result_with
from tests.support.boards import make_board


def changes(before, after):
    return {each["what"]: (each["before"], each["after"]) for each in differences(before, after)}


def test_like_runs_do_not_differ():
    assert differences(record_with(), record_with()) == []


def test_each_change_is_named_with_both_values():
    before, after = record_with(image="app:1"), record_with(image="app:2")
    before.results[0].details["model_sha256"] = "a" * 64
    after.results[0].details["model_sha256"] = "b" * 64
    after.results[0].details["events"][:2] = [
        {"throttling": {"devices": ["gpu"], "seconds": 1}},
        {"busy_processes": [{"name": "apt", "cpu_pct": 90}]},
    ]
    after.board.update(l4t="32.7.4", power_mode={"id": 1, "name": "5W"})
    after.board["clocks"] = {"cpus": [{"max_khz": 918000}], "gpu": {"max_hz": 640000000}}
    after.stack["protobuf"]["backend"] = "python"
    after.stack.update(tensorflow={"version": "2.5.0"}, environment={"OMP_NUM_THREADS": "1"})
    assert changes(before, after) == {
        "protobuf backend": ("cpp", "python"),
        "power mode": ("MAXN", "5W"),
        "L4T": ("32.7.1", "32.7.4"),
        "TensorFlow": ("2.7.0", "2.5.0"),
        "container image": ("app:1", "app:2"),
        "CPU clock limit": ("1479 MHz", "918 MHz"),
        "GPU clock limit": ("922 MHz", "640 MHz"),
        "model file": ("sha256 " + "a" * 12, "sha256 " + "b" * 12),
        "OMP_NUM_THREADS": ("not set", "1"),
        "throttling": ("none", "in 1 of 5 trials"),
        "background load": ("none", "apt in 1 of 5 trials"),
    }


def test_the_facts_are_found_where_the_board_reader_puts_them(tmp_path):
    nano, orin = (
        Record("doctor", board=read_board(open_root(str(make_board(tmp_path / name, name).path))))
        for name in ("nano", "agx-orin")
    )
    expected = {"board", "L4T", "CPU cores online", "CPU clock limit", "GPU clock limit"}
    assert expected <= set(changes(nano, orin))


def test_what_one_run_could_not_read_has_not_changed():
    before, after = record_with(), record_with(telemetry={"unknown": {"throttling": "no sensor"}})
    before.results[0].details["events"][0] = {"throttling": {"devices": ["gpu"], "seconds": 1}}
    del after.board["power_mode"]
    assert differences(before, after) == []


def test_among_several_models_the_changed_one_is_named():
    before, after = (record_with(result_with("a"), result_with("b")) for _ in range(2))
    after.results.reverse()
    after.results[0].device = "cpu"
    assert changes(before, after) == {"device of b": ("gpu", "cpu")}

import pytest

from jetbench.api import nightly
from jetbench.errors import InputError
from jetbench.history.baselines import baseline_of
from jetbench.history.store import open_store
from tests.history.nights import LOAD, filled, night
from tests.support.cli import jetbench


def baseline_runs(path, board="robot-1", series=LOAD):
    with open_store(str(path)) as store:
        baseline = baseline_of(store, board, series)
    return baseline and baseline.runs


def test_neither_a_skipped_run_nor_another_board_joins_a_baseline(tmp_path):
    runs = [night(1, verdict="skipped"), night(1, board="robot-2"), night(1)]
    path = filled(tmp_path / "store", runs)
    assert baseline_runs(path) == [runs[2].run]
    with pytest.raises(InputError, match="skipped or failed run cannot be a baseline"):
        nightly.baseline(path, pin=[runs[0].run])
    with pytest.raises(InputError, match="--board"):
        nightly.baseline(path, accept="latest")
    with pytest.raises(InputError, match="one board"):
        nightly.baseline(path, pin=[runs[1].run, runs[2].run])


def test_an_accepted_baseline_grows_and_a_pinned_one_does_not(tmp_path):
    old, new, later = night(1), night(2), night(2)
    path = filled(tmp_path / "store", [old, new])
    assert baseline_runs(path) == [old.run]
    assert jetbench("history", "baseline", "--accept", "--store", path).returncode == 0
    assert baseline_runs(filled(path, [later])) == [new.run, later.run]
    assert "pinned" in jetbench("history", "--store", path, "baseline", "--pin", old.run).stdout
    assert baseline_runs(filled(path, [night(1)])) == [old.run]


def test_accepting_one_model_leaves_the_others_baseline(tmp_path):
    first = night(1)
    path = filled(tmp_path / "store", [first, night(2), night(5, model="planner")])
    nightly.baseline(path, accept="latest", model="planner")
    assert baseline_runs(path) == [first.run]


def test_history_names_the_run_at_which_a_step_began_and_what_changed(tmp_path):
    runs = [night(4, day) for day in range(1, 6)] + [night(6, day, mode="5W") for day in (6, 7)]
    path = filled(tmp_path / "store", runs)
    (step,) = nightly.read_history(path).steps.to_dict("records")
    assert (step["run"], step["ratio"]) == (runs[5].run, pytest.approx(1.5))
    shown = " ".join(jetbench("history", "--store", path).stdout.split())
    assert f"run {runs[5].run}" in shown and "+50%. Changed: power mode, MAXN to 5W" in shown


def test_the_odd_board_is_odd_among_its_own_kind_only(tmp_path):
    runs = [night(4 + index / 10, board=f"robot-{index}") for index in range(4)]
    runs += [night(7, board="weak", mode="5W"), night(1, board="orin", kind="Orin")]
    fleet = nightly.read_history(filled(tmp_path / "store", runs)).fleet
    (odd,) = fleet[fleet["odd"]].to_dict("records")
    assert odd["board_id"] == "weak" and odd["changes"][0]["after"] == "5W"
    assert "orin" not in set(fleet["board_id"])


def test_an_empty_store_has_empty_frames_and_a_missing_one_is_not_created(tmp_path):
    assert all(frame.empty for frame in nightly.read_history(filled(tmp_path / "store", [])))
    done = jetbench("history", "--store", tmp_path / "typo")
    assert done.returncode == 2 and "no store" in done.stderr and not (tmp_path / "typo").exists()

"""A night tells the board from the change."""

import shutil

import pytest

from jetbench.cli.status import status_of
from jetbench.errors import InputError
from jetbench.history.store import open_store
from jetbench.record.reading import record_from_dict
from jetbench.rules.engine import judge
from jetbench.suite.blame import slow_nights_in_a_row
from jetbench.suite.config import Suite
from jetbench.suite.judging import judge_against_baselines
from jetbench.suite.reference import reference_ms
from tests.history.nights import filled, night
from tests.support.reports import on_screen
from tests.support.scripted import pids_of, scripted_model

OWN_TIME = "time.sleep(float(open(os.path.join(HERE, 'model.bin')).read()))"


def judged(tmp_path, load_s, reference, live=None, mode="MAXN", earlier=()):
    """Against ten nights of 4 s, whose reference took 1 ms. It has been measured again."""
    past = [night(4, day, references={"detector": {"ms": [1.0]}}) for day in range(1, 11)]
    tonight = record_from_dict(night(load_s, 20, mode=mode).record)
    result = tonight.results[0]
    result.details["first_runs"] = len(result.details["trials"])
    result.details["trials"] *= 2
    tonight.details.update(night={}, store="store", budgets=[], models={})
    tonight.details["references"] = {"detector": {"ms": [reference]}}
    if live:
        ratio = dict(zip(("low", "value", "high"), live))
        match = {"batch": result.batch, "verdict": "", "metrics": {"load_s": {"ratio": ratio}}}
        tonight.details["live"] = {"detector": {"metric": "load_s", "matches": [match]}}
    with open_store(str(filled(tmp_path / "store", [*past, *earlier]))) as store:
        judge_against_baselines(tonight, store, Suite())
        slow_nights = slow_nights_in_a_row(tonight, store, 3)
    tonight.details["night"] = {"slow_nights_in_a_row": slow_nights, "fail_after_skips": 3}
    return judge(tonight, only=["board-slow"])


@pytest.mark.parametrize(
    "load_s, reference, live, mode, verdict, is_the_boards",
    [
        (6.1, 1.0, None, "MAXN", "slower", False),
        (6.1, 1.5, None, "MAXN", "inconclusive", True),
        (12, 1.5, None, "MAXN", "slower", False),  # The board explains only a part.
        (6.1, 1.5, None, "5W", "slower", False),  # Somebody changed the board.
        (6.1, 1.0, (0.98, 1.0, 1.02), "MAXN", "inconclusive", True),
        (6.1, 1.5, (1.08, 1.1, 1.12), "MAXN", "slower", False),
        (4.0, 0.9, (1.08, 1.1, 1.12), "MAXN", "slower", False),  # A quick night hides nothing.
        (6.1, 1.0, (0.8, 1.3, 2.0), "MAXN", "slower", False),
    ],
)
def test_a_slowdown_goes_to_its_cause(
    tmp_path, load_s, reference, live, mode, verdict, is_the_boards
):
    record = judged(tmp_path, load_s, reference, live, mode)
    assert (record.details["verdict"], bool(record.findings)) == (verdict, is_the_boards)
    assert ("The board itself was slow" in on_screen(record)) == is_the_boards
    assert status_of(record, "error") == (verdict == "slower")


@pytest.mark.parametrize("before, status", [([True, True], 1), ([True, True, False], 0)])
def test_a_board_that_stays_slow_is_an_error(tmp_path, before, status):
    gate = judged(tmp_path, 6.1, 1.5).details["gates"][0]
    earlier = [
        night(6.1, 11 + day, gates=[{**gate, "put_down_to_the_board": was_slow}])
        for day, was_slow in enumerate(before)
    ]
    (tmp_path / "later").mkdir()
    assert status_of(judged(tmp_path / "later", 6.1, 1.5, earlier=earlier), "error") == status


def test_an_open_night_says_what_is_ruled_out(tmp_path):
    assert "a slowdown beyond +" in on_screen(judged(tmp_path, 4.2, 1.0))


def test_the_reference_is_a_time():
    assert 0 < reference_ms() < 10_000


@pytest.fixture
def model(nights):
    """Its file says how long it takes to load."""
    shutil.rmtree(nights.model["path"])
    folder = scripted_model(nights.folder, OWN_TIME, "return feed")
    (folder / "model.bin").write_text("0.01")
    return folder


def copies(nights):
    return sorted(path.read_text() for path in nights.folder.glob("*.models/*/*/*/model.bin"))


@pytest.mark.once
def test_a_model_that_was_replaced_in_place_is_compared_with_its_kept_copy(nights, model):
    assert "live" not in nights.run().details and copies(nights) == ["0.01"]
    (model / "model.bin").write_text("1.0")
    record = nights.run()
    assert record.details["verdict"] == "slower" and record.details["gates"][0]["live"]["low"] > 2
    assert "compared live with the baseline's model: slower" in on_screen(record)
    assert "The answers are the same" in on_screen(record)
    assert copies(nights) == ["0.01", "1.0"] and "slower, live" in on_screen(record)
    (model / "model.bin").write_text("0.01")
    processes = len(pids_of(model))
    assert "live" not in nights.run(threshold="100%").details and copies(nights) == ["0.01"]
    assert len(pids_of(model)) <= processes + 2


@pytest.mark.once
def test_other_answers_than_the_baselines_are_a_warning(nights, model):
    code = "return {'y': feed['x'] * len(open(os.path.join(HERE, 'model.bin')).read())}"
    (model / "load.py").write_text((model / "load.py").read_text().replace("return feed", code))
    nights.run()
    (model / "model.bin").write_text("0.01000000")
    assert "answers-changed" in [each.id for each in nights.run(threshold="100%").findings]


@pytest.mark.parametrize("keys", [{"live": False}, {}])
def test_a_copy_that_is_gone_or_altered_is_not_run(nights, model, keys):
    nights.run(**keys)
    assert copies(nights) == ["0.01"] * (not keys)
    for path in nights.folder.glob("*.models/*/*/*/model.bin"):
        path.write_text("0.02")
    (model / "model.bin").write_text("0.010")
    assert "could not be compared live. The baseline's model is no" in on_screen(nights.run())


def test_a_group_is_stored_judged_and_held_to_its_budgets(nights):
    path = nights.model["path"]
    members = [
        {"path": path, "name": "a", "fps": 2, "budgets": {"latency_p50_ms": "100 s"}},
        {"path": path, "name": "b"},
    ]
    group = {"name": "g", "together": members, "duration": 0.1, "budgets": {"peak_rss_mib": 1}}
    nights.run(models=[group], gate="latency_p50_ms")
    record = nights.run(models=[group], gate="latency_p50_ms")
    gates = [
        (each["model"], each["variant"], each["baseline_runs"]) for each in record.details["gates"]
    ]
    assert gates == [("g/a", "together", 1), ("g/b", "together", 1)]
    assert [(b["model"], b["met"]) for b in record.details["budgets"]] == [
        ("g/a", True),
        ("g", False),
    ]
    assert "2 frames a second" in on_screen(record)


@pytest.mark.parametrize(
    "group, message",
    [
        ({"together": ["a"]}, "from 2 to 16"),
        ({"together": ["a", "a"]}, "Two models are called a+a/a"),
        ({"together": ["a", "b"], "fps": 3}, "A group cannot have fps"),
        ({"together": ["a", {"command": "b"}]}, "in a group cannot have command"),
        ({"together": ["a", {"path": "b", "budgets": {"power_mw": 1}}]}, "a budget for power_mw"),
    ],
)
def test_a_mistake_in_a_group_is_named(nights, group, message):
    with pytest.raises(InputError) as raised:
        nights.run(models=[group])
    assert message in str(raised.value)

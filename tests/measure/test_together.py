import sys

import pytest

import jetbench
from tests.support.boards import make_board
from tests.support.cli import jetbench as command
from tests.support.cli import record_of, refusal, values
from tests.support.reports import on_screen
from tests.support.scripted import scripted_model

# As on one GPU: a call waits for the other model's to end.
SHARING = """
import fcntl
with open(os.path.join(HERE, "..", "gpu"), "w") as gpu:
    fcntl.flock(gpu, fcntl.LOCK_EX)
    time.sleep({})
"""
BRIEFLY = "--runs", 1, "--duration", 0.1, "--telemetry", "none"


def named(folder, name, *code, **options):
    model = scripted_model(folder, *code, **options)
    model.rename(folder / name)
    return folder / name


@pytest.mark.once
def test_a_model_that_keeps_its_rate_alone_loses_it_to_a_heavy_neighbour(tmp_path):
    light = named(tmp_path, "light", on_call=SHARING.format(0.001))
    heavy = named(tmp_path, "heavy", on_call=SHARING.format(0.4))
    board, saved, page = make_board(tmp_path), tmp_path / "record.json", tmp_path / "page.html"
    options = "--runs", 1, "--duration", 3.2, "--root", board.path, "--save", saved, "--html", page
    done = command("infer", light, heavy, "--together", "--fps", "20,1", *options)
    text = " ".join(done.stdout.split())
    assert text.startswith("Rates kept: 1 of 2. light does not keep 20 frames a second.")
    assert "heavy keeps 1 frame a second" in text and "The board draws" in text
    results = {(each.model, each.variant): each for each in jetbench.read_record(saved).results}
    alone, together = results["light", "alone"], results["light", "together"]
    assert alone.value("dropped_frames_pct") + 15 < together.value("dropped_frames_pct")
    assert "power_mw" not in together.metrics
    whole = results["all together", "group"]
    peaks = [results[name, "together"].value("peak_rss_mib") for name in ("light", "heavy")]
    assert whole.value("peak_rss_mib") == pytest.approx(sum(peaks)) and whole.value("power_mw")
    assert "Alone and together" in page.read_text() and "is missing" not in page.read_text()


@pytest.mark.parametrize(
    "rates, expected",
    [(["30"], [30, 30]), (["30", "max"], [30, None]), (["b=9.5"], [None, 9.5])],
)
def test_each_model_gets_its_rate_and_without_together_runs_alone(tmp_path, rates, expected):
    models = [named(tmp_path, name) for name in "ab"]
    record, status = record_of("infer", *models, *(f"--fps={each}" for each in rates), *BRIEFLY)
    assert [record["models"][name]["method"]["fps"] for name in "ab"] == expected
    paced = ["dropped_frames_pct" in values(result) for result in record["results"]]
    assert (status, paced) == (0, [rate is not None for rate in expected])


def test_one_model_twice_has_two_names(tmp_path):
    model = named(tmp_path, "net")
    record, _ = record_of("infer", model, model, "--together", *BRIEFLY)
    assert record["models"]["all together"]["members"] == ["net #1", "net #2"]
    assert "slowdown" in values(record["results"][0])


def test_a_member_that_fails_is_named_and_nothing_is_made_up(tmp_path):
    models = named(tmp_path, "good"), named(tmp_path, "bad", "os.abort()")
    done = command("infer", *models, "--together", *BRIEFLY)
    assert done.returncode == 3 and "bad failed. The worker crashed" in done.stdout
    assert "Together they take" not in done.stdout


def test_models_that_do_not_fit_together_are_an_answer(tmp_path):
    board, model = make_board(tmp_path, "nano"), named(tmp_path, "net", "KEPT.append(b'x' * 2**27)")
    board.set_memory(available_mib=500)
    options = {"root": board.path, "python": sys.executable, "telemetry": "none"}
    record = jetbench.infer(model, model, together=True, **options)
    assert "do not fit in memory: together they need about" in on_screen(record)
    assert [each.status for each in record.results] == ["skipped", "skipped", "failed"]


@pytest.mark.parametrize(
    "words, message",
    [
        ("{0} --together", "from 2 to 16 models"),
        ("{0} --fps 29,97", "as in 29.97"),
        ("{0} {0} --fps 1,2,3", "3 frame rates for 2 models"),
        ("{0} {0} --fps nat=1", "no model named 'nat'"),
        ("{0} {0} --fps net=1 --fps 2", "every frame rate the name"),
        ("{0} {0} --fps 30,0", "above 0"),
        ("{0} {0} --fps fast", "not a frame rate"),
        ("{0} {0} --together --batch 1,2", "one batch size"),
        ("{0} {0}/absent --together", "does not exist"),
    ],
)
def test_bad_usage_is_explained(tmp_path, words, message):
    assert message in refusal("infer", *words.format(named(tmp_path, "net")).split())

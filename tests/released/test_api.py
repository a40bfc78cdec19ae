import inspect
import json
import re

import pytest

import jetbench
from tests.released.frozen import FROZEN, frozen_json
from tests.support.scripted import scripted_model

# Without the options that go through `**`, which are tried below.
SIGNATURES = {
    "doctor": "*, python=None, root=None, quick=False, only=(), silence=()",
    "snapshot": "file, *, python=None, root=None, quick=False",
    "explain": "log, *, silence=()",
    "load_time": "model",
    "infer": "model",
    "inspect": "model",
    "watch": "command, *, python=None, root=None, telemetry='auto', silence=(), stdout_fd=1",
    "tune_model": "model, out",
    "tune_power_modes": "model, max_latency_ms=None",
    "fix_machine": "ids=(), *, apply=False, confirm=None, at_boot=False, wheel=None, "
    "measure=None, python=None, root=None, silence=(), observer=None",
    "undo_fix": "ids=()",
    "compare": "a, b=None, *, metric=None, threshold_pct=5, python_a=None, python_b=None, "
    "env_a=None, env_b=None",
    "run": "config=None",
    "read_history": "store=None, *, board=None, model=None",
    "baseline": "store=None, *, accept=None, pin=(), board=None, model=None",
    "export_history": "file, store=None, *, board=None",
    "import_history": "files, store=None",
    "read_record": "path",
    "write_report": "records, html",
    "Record": "command, *, board=None, stack=None, results=None, details=None",
    "Result": "model, variant, *, device=None, batch=None, status='ok', reason=None, "
    "metrics=None, details=None",
    "Metric": "value, low=None, high=None",
    "Finding": "id, severity, title, evidence, fix, cost_s=None",
    "History": "figures, steps, fleet",
}
MODEL_OPTIONS = {
    "python": None,
    "input": None,
    "runs": 1,
    "budget_s": 60,
    "timeout_s": 600,
    "duration_s": 0.05,
    "fps": 200,
    "signature": "serving_default",
    "device": "cpu",
    "telemetry": "none",
    "outputs": ["y"],
    "imports": ["json"],
    "silence": ["busy-machine"],
    "shape": {"x": [1, 2]},
    "batch": [1],
    "pixel_range": (-1, 1),
    "cold": True,
    "trace": False,
    "call_styles": False,
    "observer": None,
}
TUNING_OPTIONS = {
    "goal": "startup",
    "runtimes": ["tensorflow", "tflite", "onnx", "tensorrt"],
    "install": False,
    "tolerance": 0.01,
    "allow_reduced_precision": True,
    "score_threshold": 0.5,
    "comparison": __file__,
}
MODEL = FROZEN / "cnn.h5"


def test_every_released_name_is_still_public():
    released = {*SIGNATURES, "Observer", "InputError", "__version__"}
    assert released - set(jetbench.__all__) == set()
    assert re.match(r"\d+\.\d+\.\d+", jetbench.__version__)


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_names_order_and_defaults(name):
    released = inspect.signature(eval(f"lambda {SIGNATURES[name]}: None")).parameters
    today = inspect.signature(getattr(jetbench, name))
    positional = [key for key, each in released.items() if each.kind is not each.KEYWORD_ONLY]
    given = {key: key for key in released}
    assert today.bind(**given).arguments == given
    assert list(today.bind(*positional).arguments) == positional
    defaults = {key: today.parameters[key].default for key in released}
    assert defaults == {key: each.default for key, each in released.items()}


def assert_all_are_taken(function, tmp_path, *arguments, **options):
    """A board that is missing ends the call early, yet later than an unknown option does."""
    options["root"] = tmp_path / "no-such-board"
    with pytest.raises(jetbench.InputError, match="no-such-board"):
        function(*arguments, **options)
    with pytest.raises((TypeError, jetbench.InputError), match="no_such_option"):
        function(*arguments, no_such_option=1, **options)


@pytest.mark.parametrize("name", ["load_time", "infer", "inspect", "tune_power_modes"])
def test_a_function_on_a_model_takes_every_option(name, tmp_path):
    assert_all_are_taken(getattr(jetbench, name), tmp_path, MODEL, **MODEL_OPTIONS)


def test_a_shape_may_be_a_list_and_a_batch_an_integer(tmp_path):
    assert_all_are_taken(jetbench.infer, tmp_path, str(MODEL), shape=[4, 8, 8, 3], batch=4)


@pytest.mark.parametrize("goal", ["latency", "startup", "throughput", "memory", "energy"])
def test_tune_model_takes_every_option_and_goal(goal, tmp_path):
    options = {**MODEL_OPTIONS, **TUNING_OPTIONS, "goal": goal}
    assert_all_are_taken(jetbench.tune_model, tmp_path, MODEL, tmp_path / "out", **options)


@pytest.mark.parametrize("metric", frozen_json("names.json")["compare_metrics"])
def test_compare_takes_every_option_and_metric(metric, tmp_path):
    assert_all_are_taken(jetbench.compare, tmp_path, MODEL, MODEL, metric=metric, **MODEL_OPTIONS)


def test_run_takes_every_option_and_a_model_and_a_store(tmp_path):
    store = tmp_path / "history.sqlite"
    assert_all_are_taken(jetbench.run, tmp_path, model=MODEL, store=store, **MODEL_OPTIONS)


def test_fix_machine_takes_every_option_and_fix():
    fixes = frozen_json("names.json")["fixes"]
    record = jetbench.fix_machine(fixes, root=FROZEN / "snapshot.json", **MODEL_OPTIONS)
    assert "power-mode" in [step["id"] for step in record.details["plan"]]


def test_options_take_effect_and_an_observer_hears_all_three_things(scenes, tmp_path):
    heard = {}

    class Listener(jetbench.Observer):
        def progress(self, activity, elapsed_s, expected_s):
            heard["activity"] = activity

        def output(self, chunk):
            heard["output"] = heard.get("output", b"") + chunk

        def provisional(self, record):
            heard["record"] = record

    model = scripted_model(tmp_path, "print('loading', flush=True); time.sleep(0.3)")
    options = {**MODEL_OPTIONS, "python": scenes.python, "observer": Listener()}
    record = jetbench.infer(model, root=scenes.nano, **options)
    method = record.details["method"]
    assert (method["cold"], method["fps"], method["device"]) == (True, 200, "cpu")
    assert isinstance(record, jetbench.Record) and record.results[0].details["runs"] == 1
    assert isinstance(heard["activity"], str) and b"loading" in heard["output"]
    assert heard["record"].results[0].value("load_s") > 0


def test_a_plain_observer_is_silent(capsys):
    observer = jetbench.Observer()
    observer.progress(activity="loading", elapsed_s=1.0, expected_s=None)
    observer.output(chunk=b"text")
    observer.provisional(record=jetbench.Record("infer"))
    assert tuple(capsys.readouterr()) == ("", "")


def test_a_record_that_is_built_by_hand_keeps_what_it_was_given():
    metrics = {"load_s": jetbench.Metric(4.3, 4.1, 4.6), "ready_s": jetbench.Metric(9.0)}
    facts = {"device": "gpu", "batch": 4, "status": "failed", "reason": "why"}
    result = jetbench.Result("cnn", "signature", metrics=metrics, details={"runs": 2}, **facts)
    record = jetbench.Record(
        "infer", board={"l4t": "32.6.1"}, stack={"live": True}, results=[result], details={"a": 1}
    )
    finding = {"id": "i", "severity": "info", "title": "t", "evidence": "e", "fix": "f"}
    record.findings.append(jetbench.Finding(**finding, cost_s=1.5))

    assert {name: getattr(result, name) for name in facts} == facts
    assert (result.value("load_s"), result.value(metric="import_s")) == (4.3, None)
    saved = json.loads(record.to_json())
    assert saved == record.to_dict()
    assert (saved["board"], saved["stack"], saved["a"]) == ({"l4t": "32.6.1"}, {"live": True}, 1)
    assert saved["findings"][0].items() >= {**finding, "cost_s": 1.5}.items()
    assert saved["results"][0].items() >= {"model": "cnn", "runs": 2, **facts}.items()
    assert saved["results"][0]["metrics"] == {
        "load_s": {"value": 4.3, "low": 4.1, "high": 4.6},
        "ready_s": {"value": 9.0},
    }


def test_what_is_left_out_of_a_record_is_an_empty_dict_or_list():
    record, result = jetbench.Record("doctor"), jetbench.Result("cnn", "signature")
    for table in (record.board, record.stack, record.details, result.metrics, result.details):
        assert isinstance(table, dict) and not table
    for name in ("results", "findings", "passed", "unchecked", "silenced"):
        assert getattr(record, name) == []
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", record.started)


def test_the_classes_that_are_tuples_still_unpack():
    assert tuple(jetbench.Metric(2, 1, 3)) == (2, 1, 3)
    assert tuple(jetbench.History("figures", "steps", "fleet")) == ("figures", "steps", "fleet")
    assert tuple(jetbench.Finding(*"abcde"))[:6] == (*"abcde", None)


def test_bad_input_raises_an_input_error_that_names_it(tmp_path):
    with pytest.raises(jetbench.InputError, match="missing.json"):
        jetbench.read_record(tmp_path / "missing.json")
    error = jetbench.InputError("the next step")
    assert isinstance(error, Exception) and str(error) == "the next step"

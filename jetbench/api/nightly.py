"""The scheduled run and its history. docs/nightly.md and docs/history.md describe them."""

import contextlib
import os
from typing import Any, Collection, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from jetbench.api.arguments import path_text, require_findings
from jetbench.api.bench import bench_of
from jetbench.api.overwriting import require_no_overwriting
from jetbench.errors import InputError
from jetbench.history.baselines import choose_baseline, describe_baselines
from jetbench.history.exchange import export_runs, read_runs
from jetbench.history.fleet import FLEET_COLUMNS, fleet
from jetbench.history.store import Store, open_store, store_path
from jetbench.history.trends import STEP_COLUMNS, clock_resets, figures_frame, latest_runs, trends
from jetbench.measure.bench import Bench
from jetbench.measure.observer import Observer
from jetbench.profile.commands import python_of
from jetbench.record import Record
from jetbench.record.files import Path
from jetbench.record.types.details import Details
from jetbench.rules.engine import judge, require_known
from jetbench.runtimes.catalogue import FORMATS, recognise
from jetbench.suite.config import Suite, read_suite
from jetbench.suite.measuring import BUILT_IN
from jetbench.suite.model_config import SuiteModel, name_of
from jetbench.suite.reports import Files, prepare_reports, write_reports
from jetbench.suite.runner import run_suite

USUAL_LAST = 100
MOST_LAST = 1000  # Finding steps takes time that grows with the square of this.
_MODEL_ENDINGS = tuple(ending for each in FORMATS.values() for ending in each.endings)


class History(NamedTuple):
    """Three pandas DataFrames."""

    figures: Any
    steps: Any
    fleet: Any


def run(config: Optional[Path] = None, **options: Any) -> Record:
    """Run a suite, judge it against its baseline, store it and write its reports."""
    suite, bench = plan_run(config, **options)
    prepare_outputs(suite, [*suite.reports.items()], config=config, **options)
    record = run_suite(suite, bench)
    write_reports(record, suite.reports.items())
    return record


def prepare_outputs(suite: Suite, reports: Files, **arguments: Any) -> None:
    """Refuses a bad destination before the night is spent on measuring."""
    of_the_suite = {
        "other": [each.path for each in suite.models],
        "use": [folder for each in suite.models for folder in each.use],
        "words": [w for each in suite.models for w in _with_places(each.command, suite.folder)],
        "input": [each.settings.input for each in suite.models],
        "imports": [name for each in suite.models for name in each.settings.imports],
        "python": arguments.get("python") or suite.python,
        "store": suite.store,
        "reports": [path for _, path in reports],
    }
    require_no_overwriting(**{**arguments, **of_the_suite})
    prepare_reports(reports)


def _with_places(command: Sequence[str], folder: str) -> List[str]:
    return [*command[:1], *(os.path.join(folder, word) for word in command)]


def plan_run(
    config: Optional[Path] = None,
    *,
    model: Optional[Path] = None,
    store: Optional[Path] = None,
    python: Optional[Path] = None,
    root: Optional[Path] = None,
    silence: Collection[str] = (),
    observer: Optional[Observer] = None,
    **settings: Any,
) -> Tuple[Suite, Bench]:
    """`settings` are those of `infer`, and override the config's for every model."""
    suite = _suite_of(path_text(config), path_text(model))
    settings.setdefault("telemetry", suite.telemetry)
    python = python or suite.python or _python_of_the_commands(suite)
    bench = bench_of(python, root, [*silence, *suite.silence], observer, **settings)
    given = {name: getattr(bench.settings, name) for name in settings}
    models = [
        each._replace(
            settings=each.settings._replace(**{"runs": each.settings.runs or suite.runs, **given})
        )
        for each in suite.models
    ]
    return suite._replace(models=models, store=path_text(store) or suite.store), bench


def _python_of_the_commands(suite: Suite) -> Optional[str]:
    """A suite of programs alone has its stack checked where they run."""
    if not all(each.command for each in suite.models):
        return None
    programs = (each.command[0] for each in suite.models)
    placed = ([os.path.join(suite.folder, each) if "/" in each else each] for each in programs)
    return next(filter(None, map(python_of, placed)), None)


def _suite_of(config: Optional[str], model: Optional[str]) -> Suite:
    if config is not None and model is not None:
        raise InputError("Give a config or a model, not both.")
    if config is not None and not (os.path.isdir(config) or config.endswith(_MODEL_ENDINGS)):
        return read_suite(config)
    model = model if config is None else config
    if model is None:
        return Suite([SuiteModel(BUILT_IN, "")])
    return Suite([SuiteModel(name_of(model), recognise(model).path)])


def read_history(
    store: Optional[Path] = None, *, board: Optional[str] = None, model: Optional[str] = None
) -> History:
    """Every stored figure; and the steps and the fleet, from each board's last 1000 runs."""
    import pandas

    details = history_record(store, board=board, model=model, last=MOST_LAST).details
    with open_store(store_path(path_text(store))) as opened:
        figures = figures_frame(opened, board, model, None)
    steps = [{**series, **step} for series in details["history"] for step in series["steps"]]
    frames = [pandas.DataFrame(steps, columns=STEP_COLUMNS), figures]
    for frame in frames:
        frame["started"] = pandas.to_datetime(frame["started"], utc=True)
    return History(figures, frames[0], pandas.DataFrame(details["fleet"], columns=FLEET_COLUMNS))


def history_record(
    store: Optional[Path] = None,
    *,
    board: Optional[str] = None,
    model: Optional[str] = None,
    last: int = USUAL_LAST,
    silence: Collection[str] = (),
) -> Record:
    """What `jetbench history` shows."""
    require_findings(silence)
    if not 0 < last <= MOST_LAST:
        raise InputError(f"The number of runs must be from 1 to {MOST_LAST}, not {last}.")
    with _opened(store, board, model) as opened:
        frame = figures_frame(opened, board, model, last)
        details = Details(store=opened.path, runs=latest_runs(opened, board, last))
        details["history"], details["fleet"] = trends(opened, frame), fleet(opened, frame)
    details["clock_resets"] = clock_resets(details["runs"])
    return judge(Record("history", details=details), silence=silence)


def baseline(
    store: Optional[Path] = None,
    *,
    accept: Optional[str] = None,
    pin: Sequence[str] = (),
    board: Optional[str] = None,
    model: Optional[str] = None,
) -> Record:
    """The baselines, after starting anew from a run ("latest" will do) or pinning some."""
    if accept and pin:
        raise InputError("Either accept a run or pin runs, not both.")
    with _opened(store, board, model) as opened:
        if accept or pin:
            kind, runs = ("accepted", [accept]) if accept else ("pinned", list(pin))
            board = choose_baseline(opened, kind, runs, board, model)
        baselines = describe_baselines(opened, board, model)
        return Record("history", details={"store": opened.path, "baselines": baselines})


def export_history(file: Path, store: Optional[Path] = None, *, board: Optional[str] = None) -> int:
    """Write the stored runs as CSV or JSON, by the file's ending; gives how many."""
    require_no_overwriting(file=file, store=store)
    with _opened(store, board, None) as opened:
        return export_runs(opened, os.fspath(file), board)


def import_history(files: Sequence[Path], store: Optional[Path] = None) -> Tuple[int, int]:
    """Add all the files' runs or none; gives how many were new, and how many already known."""
    return import_runs(files, store)[:2]


def import_runs(files: Sequence[Path], store: Optional[Path]) -> Tuple[int, int, Record]:
    """Also gives a record, of where the clock went back among the files' runs."""
    require_no_overwriting(files=files, store=store)
    lists = [read_runs(os.fspath(file)) for file in files]
    names = [run.run for runs in lists for run in runs]
    with open_store(store_path(path_text(store)), create=True) as opened:
        added = opened.merge(lists)
        imported, stored = set(names), latest_runs(opened, None, -1)
    resets = [each for each in clock_resets(stored) if each["run"] in imported]
    return added, len(names) - added, judge(Record("history", details={"clock_resets": resets}))


@contextlib.contextmanager
def _opened(path: Optional[Path], board: Optional[str], model: Optional[str]) -> Iterator[Store]:
    with open_store(store_path(path_text(path))) as store:
        require_known([board] if board else [], store.boards(), "stored board")
        if model:
            models = [name for (name,) in store.rows("SELECT DISTINCT model FROM figures")]
            require_known([model], models, "stored model")
        yield store

"""`infer` of several models: each alone, or together."""

import collections
import contextlib
import os
from typing import Dict, List, Mapping, Optional, Sequence, Union

from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.timing import Timing
from jetbench.measure.together import MOST_MEMBERS, GroupTiming, Member
from jetbench.models import ModelFile
from jetbench.record import Record
from jetbench.record.types.details import ModelDetails
from jetbench.rules.engine import require_known
from jetbench.rules.gathering import gather_findings

# One rate for all, one for each in order, or some by name. None calls back to back.
Rates = Union[float, Sequence[Optional[float]], Mapping[str, Optional[float]], None]
_WHOLE = "all together"


def rates_of(fps: Rates, models: Sequence[ModelFile]) -> List[Optional[float]]:
    if isinstance(fps, Mapping):
        names = [{name, model.path} for name, model in zip(_names(models), models)]
        given = {name.rstrip(os.sep): rate for name, rate in fps.items()}
        require_known(given, {each.rstrip(os.sep) for own in names for each in own}, "model")
        return [
            next((given[n.rstrip(os.sep)] for n in own if n.rstrip(os.sep) in given), None)
            for own in names
        ]
    rates = list(fps) if isinstance(fps, Sequence) else [fps]
    if len(rates) not in (1, len(models)):
        raise InputError(
            f"There are {len(rates)} frame rates for {len(models)} model{'s' * (len(models) > 1)}. "
            "Give one for all, or one for each. A fraction has a point, as in 29.97."
        )
    return rates * (len(models) // len(rates))


def infer_several(
    models: Sequence[ModelFile], rates: Sequence[Optional[float]], together: bool, bench: Bench
) -> Record:
    """Ctrl-C keeps the trials that have ended."""
    if together and not 2 <= len(models) <= MOST_MEMBERS:
        raise InputError(f"Running together takes from 2 to {MOST_MEMBERS} models.")
    if together and len(bench.settings.batches) > 1:
        raise InputError("Run models together at one batch size at a time.")
    members = [
        Member(name, model, bench.settings._replace(fps=fps).checked())
        for name, model, fps in zip(_names(models), models, rates)
    ]
    record = bench.new_record("infer", models[0])
    with bench.sampling():
        bench.measure_idle_power()
        parts: Dict[str, ModelDetails] = {
            name: {"model": model.facts(), "method": bench.method(settings)}
            for name, model, settings in members
        }
        record.details = {"models": parts, "interrupted": True}
        timings: Sequence[Union[Timing, GroupTiming]]
        if together:
            parts[_WHOLE] = {"members": list(parts)}
            timings = [GroupTiming(bench, _WHOLE, members, bench.settings)]
        else:
            timings = [_alone(member, bench) for member in members]
        with contextlib.suppress(KeyboardInterrupt):
            for timing in timings:
                timing.run()
            del record.details["interrupted"]
        record.results = [result for timing in timings for result in timing.results()]
        record.details["telemetry"] = bench.monitor.describe()
    gather_findings(record, bench.silence)
    return record


def _alone(member: Member, bench: Bench) -> Timing:
    timing = Timing(bench, member.model, member.settings, member.name)
    for each in timing.measurements:
        each.title = each.outcome.model = member.name
    return timing


def _names(models: Sequence[ModelFile]) -> List[str]:
    """Two that share a name go by their paths, and one that is given twice by a number too."""
    paths_named = collections.Counter(name for name, _ in {(m.name, m.path) for m in models})
    names = [each.name if paths_named[each.name] == 1 else each.path for each in models]
    return [
        f"{name} #{names[: n + 1].count(name)}" if names.count(name) > 1 else name
        for n, name in enumerate(names)
    ]

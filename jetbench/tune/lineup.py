"""Which candidates are tried, and in what order: the likeliest winners first."""

from typing import List, Optional, Sequence

from jetbench.compat import Json
from jetbench.measure.settings import Settings
from jetbench.record import Result
from jetbench.record.types.details import Split, Tuning
from jetbench.runtimes.catalogue import CANDIDATES
from jetbench.runtimes.description import ORIGINAL, Candidate, Conditions
from jetbench.tune.accuracy import FAILS_AT_ANOTHER_SIZE
from jetbench.tune.converting import Converter, StepFailed
from jetbench.tune.job import Job, OutOfTime
from jetbench.tune.search import FUNCTION, Search

_THROUGHPUT_BATCHES = (4, 16)


def try_all(
    job: Job, search: Search, converter: Converter, baseline: Candidate, tuning: Tuning
) -> None:
    reference = converter.reference(baseline.batch)
    wholes = _listed(job, reference, baseline)
    splits = [
        each._replace(name=f"split-{each.name}", is_split=True)
        for each in wholes
        if reference["is_wrapped"] and each.splits and not _obstacle(each, job, reference)
    ]
    if splits:
        tuning["split"] = _split_facts(job, converter, baseline.batch)
    is_split = bool(splits) and "not_understood" not in tuning["split"]
    is_open = converter.whole(baseline.batch).key != converter.whole(baseline.batch, True).key
    may_fix_shapes = is_open and reference["has_one_size"] and not is_split
    # A whole detector takes minutes to convert, and seldom wins.
    for group in [splits, wholes] if is_split else [wholes]:
        for candidate in group:
            obstacle = _obstacle(candidate, job, reference)
            if obstacle:
                search.skip(candidate, f"{obstacle[0].upper()}{obstacle[1:]}.")
            elif _may_need_one_size(candidate, search.try_once(candidate)) and may_fix_shapes:
                name = f"{candidate.name}, one size"
                search.try_once(candidate._replace(name=name, is_fixed=True))
        if job.options.goal in ("latency", "throughput", "energy"):
            search.vary_threads()
    if job.options.goal == "throughput":
        search.vary_batch(_other_batches(job.bench.settings, reference))


def _may_need_one_size(candidate: Candidate, result: Result) -> bool:
    if "exhausted" in result.details:  # A second try would cost as much.
        return False
    did_not_run = result.status == "failed" and "accuracy" not in result.details
    is_open = candidate.form != ORIGINAL and not candidate.has_engine
    return is_open and (did_not_run or result.reason == FAILS_AT_ANOTHER_SIZE)


def _listed(job: Job, reference: Json, baseline: Candidate) -> List[Candidate]:
    """A Keras model's tf.function is always among them, since gains are given over it too."""
    is_keras = reference["model"]["runtime"] == "tf_keras"
    listed = [
        each._replace(batch=baseline.batch)
        for each in CANDIDATES
        if each.name != baseline.name
        and (each.runtime in job.options.runtimes or (is_keras and each.name == FUNCTION))
    ]
    return sorted(listed, key=lambda each: reference["device"] == "gpu" and each.device == "cpu")


def _obstacle(candidate: Candidate, job: Job, reference: Json) -> Optional[str]:
    can_calibrate = reference["calibration_samples"] > 0
    conditions = Conditions(job.installed, job.model.format, reference["device"], can_calibrate)
    device = candidate.device or reference["device"]
    is_elsewhere = job.bench.settings.device not in (None, device)
    return candidate.obstacle(conditions) or (f"it runs on the {device.upper()}" * is_elsewhere)


def _split_facts(job: Job, converter: Converter, batch: Optional[int]) -> Split:
    try:
        split = converter.split(batch)
    except StepFailed as failure:
        return {"not_understood": str(failure)}
    except OutOfTime:  # Each candidate is then listed as untried.
        return {}
    return Split(
        networks=len(split["networks"]), steps=split["steps"], lowest_score=split["lowest_score"]
    )


def _other_batches(settings: Settings, reference: Json) -> Sequence[int]:
    asked = list(filter(None, settings.batches))
    is_open = any((each["declared"] or [0])[0] is None for each in reference["inputs"])
    if asked or not is_open:
        return asked[1:]
    return [batch for batch in _THROUGHPUT_BATCHES if batch > reference["batch"]]

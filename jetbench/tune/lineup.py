"""Which candidates are tried, and in what order: the likeliest winners first."""

from typing import List, Optional, Sequence

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.settings import Settings
from jetbench.record import Result
from jetbench.record.types.details import Split, Tuning
from jetbench.runtimes.catalogue import CANDIDATES, FORMATS, RUNTIMES, runtime_of
from jetbench.runtimes.description import ORIGINAL, PREPARED, Candidate, Conditions
from jetbench.tune.accuracy import FAILS_AT_ANOTHER_SIZE
from jetbench.tune.building import OutOfTime
from jetbench.tune.converting import Converter
from jetbench.tune.hopeless import GOES_SPLIT, NEEDS_REAL_INPUTS, why_not_to_build
from jetbench.tune.job import Job
from jetbench.tune.search import FUNCTION, Search
from jetbench.tune.step_failures import StepFailed
from jetbench.tune.subjects import has_open_sizes

_THROUGHPUT_BATCHES = (4, 16)
_PLAINEST = ("onnx-cpu", "tensorrt-fp32", "tensorrt-fp16")  # FP32 may not fit a small board.


def baselines(job: Job, reference: Json) -> List[Candidate]:
    """The model as people call it. Where that is not at hand, the forms that change it least."""
    if job.prepared:
        listed = {each.name: each for each in _listed(job, reference, None)}
        plainest = [listed[name] for name in _PLAINEST if name in listed]
        obstacles = {each.name: _obstacle(each, job, reference) for each in plainest[:2]}
        if all(obstacles.values()):
            why = "".join(f"\n  {name}: {obstacle}." for name, obstacle in obstacles.items())
            raise InputError(f"A prepared folder needs TensorRT or ONNX Runtime to run it.{why}")
        return [_as_prepared(each, job) for each in plainest]
    runtime, loader = runtime_of(job.model), reference["model"]["runtime"]
    assert runtime
    plain = Candidate(FORMATS[job.model.format].variant, ORIGINAL, loader, runtime=runtime.name)
    if loader == "tf_keras":
        plain = plain._replace(name="predict", settings={"call_style": "predict"})
    return [plain._replace(batch=job.bench.settings.batches[0])]


def begin(job: Job, search: Search, reference: Json, plainest: Sequence[Candidate]) -> Result:
    """The first that works becomes the baseline. If none does, the first that failed stays it."""
    for candidate in plainest:
        reason = job.prepared and _why_not(
            candidate, job, search, reference, not candidate.is_split
        )
        if reason:
            search.skip(candidate, reason)
        elif search.begin(candidate).status == "ok":
            return search.results[candidate.name]
    tried = search.tried()
    search.baseline, result = next((p for p in tried if p[1].status == "failed"), tried[-1])
    result.status = "failed"
    return result


def try_all(job: Job, search: Search, converter: Converter, tuning: Tuning) -> None:
    batch = search.baseline.batch
    reference = converter.reference(batch)
    groups = _groups(job, converter, batch, tuning)
    is_split = "networks" in tuning.get("split", {})
    is_open = converter.whole(batch).key != converter.whole(batch, True).key
    may_fix_shapes = is_open and reference["has_one_size"] and not (is_split or job.prepared)
    takes_one_size = not is_split or any(map(has_open_sizes, converter.split(batch)["networks"]))
    for group in groups:
        for candidate in [each for each in group if each.name not in search.results]:
            reason = _why_not(candidate, job, search, reference, takes_one_size, is_split)
            if reason:
                search.skip(candidate, reason, held_back=reason == NEEDS_REAL_INPUTS)
            elif _may_need_one_size(candidate, search.try_once(candidate)) and may_fix_shapes:
                name = f"{candidate.name}, one size"
                search.try_once(candidate._replace(name=name, is_fixed=True))
        if job.options.goal in ("latency", "throughput", "energy"):
            search.vary_threads()
    if job.options.goal == "throughput" and not job.prepared:
        search.vary_batch(_other_batches(job.bench.settings, reference))


def _why_not(
    candidate: Candidate,
    job: Job,
    search: Search,
    reference: Json,
    takes_one_size: bool,
    is_split: bool = False,
) -> Optional[str]:
    obstacle = _obstacle(candidate, job, reference)
    if obstacle:
        return f"{obstacle[0].upper()}{obstacle[1:]}."
    if is_split and candidate.has_engine and not candidate.is_split:
        return GOES_SPLIT
    return why_not_to_build(candidate, job, reference, takes_one_size, search.tried())


def _groups(
    job: Job, converter: Converter, batch: Optional[int], tuning: Tuning
) -> List[List[Candidate]]:
    """The split forms come first: a whole detector takes minutes to convert, and seldom wins."""
    reference = converter.reference(batch)
    wholes = _listed(job, reference, batch)
    if job.prepared:
        return [[_as_prepared(each, job) for each in wholes]]
    splits = [
        _as_split(each)
        for each in wholes
        if reference["is_wrapped"] and each.splits and not _obstacle(each, job, reference)
    ]
    if splits:
        tuning["split"] = split_facts(converter, batch)
    return [splits, wholes] if splits and "not_understood" not in tuning["split"] else [wholes]


def split_facts(converter: Converter, batch: Optional[int]) -> Split:
    try:
        split = converter.split(batch)
    except StepFailed as failure:
        return {"not_understood": str(failure)}
    except OutOfTime:  # Each candidate is then listed as untried.
        return {}
    return Split(
        networks=len(split["networks"]), steps=split["steps"], lowest_score=split["lowest_score"]
    )


def _as_split(candidate: Candidate) -> Candidate:
    return candidate._replace(name=f"split-{candidate.name}", is_split=True)


def _as_prepared(candidate: Candidate, job: Job) -> Candidate:
    assert job.prepared
    return (_as_split(candidate) if job.prepared.split else candidate)._replace(is_fixed=True)


def _may_need_one_size(candidate: Candidate, result: Result) -> bool:
    if "exhausted" in result.details:  # A second try would cost as much.
        return False
    did_not_run = result.status == "failed" and "accuracy" not in result.details
    is_open = candidate.form != ORIGINAL and not candidate.has_engine
    return is_open and (did_not_run or result.reason == FAILS_AT_ANOTHER_SIZE)


def _listed(job: Job, reference: Json, batch: Optional[int]) -> List[Candidate]:
    """A Keras model's tf.function is always among them, since gains are given over it too."""
    is_keras = reference["model"]["runtime"] == "tf_keras"
    listed = [
        each._replace(batch=batch)
        for each in CANDIDATES
        if (each.runtime in job.options.runtimes or (is_keras and each.name == FUNCTION))
        and (not job.prepared or PREPARED in RUNTIMES[each.runtime].converts_from)
    ]
    return sorted(listed, key=lambda each: reference["device"] == "gpu" and each.device == "cpu")


def _obstacle(candidate: Candidate, job: Job, reference: Json) -> Optional[str]:
    can_calibrate = reference["calibration_samples"] > 0
    conditions = Conditions(job.installed, job.model.format, reference["device"], can_calibrate)
    device = candidate.device or reference["device"]
    is_elsewhere = job.bench.settings.device not in (None, device)
    return candidate.obstacle(conditions) or (f"it runs on the {device.upper()}" * is_elsewhere)


def _other_batches(settings: Settings, reference: Json) -> Sequence[int]:
    asked = list(filter(None, settings.batches))
    is_open = any((each["declared"] or [0])[0] is None for each in reference["inputs"])
    if asked or not is_open:
        return asked[1:]
    return [batch for batch in _THROUGHPUT_BATCHES if batch > reference["batch"]]

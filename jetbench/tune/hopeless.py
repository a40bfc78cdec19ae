"""An engine takes minutes to build, so one that could not win is not built."""

from typing import Iterable, Optional, Tuple

from jetbench.compat import Json
from jetbench.record import Result, figure
from jetbench.runtimes.description import Candidate
from jetbench.tune.job import Job

NEEDS_ONE_SIZE = "It takes one size, and the inputs have several."
NEEDS_REAL_INPUTS = "Not built, since FP16 and INT8 win only with --input."
GOES_SPLIT = "Not built, since an engine takes only the network of a split model."
_NATIVE = "tensorrt"
_SURELY_KEPT = 1.3  # Times the frame rate: several times the noise of one process.


def why_not_to_build(
    candidate: Candidate,
    job: Job,
    reference: Json,
    takes_one_size: bool,
    tried: Iterable[Tuple[Candidate, Result]],
) -> Optional[str]:
    if not candidate.has_engine:
        return None
    if takes_one_size and not reference["has_one_size"]:
        return NEEDS_ONE_SIZE
    is_open_ended = any(None in each["shape"] for each in reference["outputs"])
    if is_open_ended and candidate.runtime == _NATIVE and not candidate.is_split:
        return "Not built, since the sizes of its outputs depend on the data."
    if candidate.precision != "full" and not job.may_be_coarser:
        return NEEDS_REAL_INPUTS
    reasons = (_settled_by(earlier, result, candidate, job) for earlier, result in tried)
    return next((f"Not built, since {reason}." for reason in reasons if reason), None)


def _settled_by(
    earlier: Candidate, result: Result, candidate: Candidate, job: Job
) -> Optional[str]:
    fps, is_alike = job.bench.settings.fps, earlier.precision == candidate.precision
    keeps_the_rate = fps and figure(result, "throughput_per_s") >= _SURELY_KEPT * fps
    if keeps_the_rate and result.status == "ok" and earlier.precision == "full" and not is_alike:
        return f"{earlier.name} keeps the frame rate at full precision"
    if earlier.runtime != _NATIVE or earlier.is_split != candidate.is_split:
        return None
    if candidate.runtime != _NATIVE:
        is_outdone = is_alike and result.status == "ok" and result.details.get("provider") != "DLA"
        return f"it would be {earlier.name} with more work around it" if is_outdone else None
    if result.details.get("unparsed"):
        return f"the parser refused the same file for {earlier.name}"
    is_rejected = result.status == "failed" and "accuracy" in result.details
    if is_rejected and (is_alike or earlier.precision == "full"):
        return f"{earlier.name} was rejected, and this is no more precise"
    return None

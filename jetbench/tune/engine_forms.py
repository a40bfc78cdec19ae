"""Makes the forms that have engines. `arguments` are those of the converter."""

from jetbench.compat import Json
from jetbench.launch import Failure, Trial
from jetbench.logs.trtexec import BuildLog
from jetbench.record.types.result import Build
from jetbench.runtimes.tensorrt import timing_cache_of
from jetbench.runtimes.tensorrt_parsers import misread
from jetbench.tune.building import seconds_on_a_nano
from jetbench.tune.job import Job
from jetbench.tune.kept_engines import KeptEngine
from jetbench.tune.step_failures import failed_form

_MOST_NAMED_LAYERS = 100
_TRTEXEC_FAILED = "BuildFailed: "


def within_another_runtime(job: Job, name: str, arguments: Json) -> Json:
    trial, _ = job.builds.run(name, arguments, None)
    if trial.failure:
        return failed_form(f"Building it failed. {trial.failure.message}", trial)
    return {**trial.reports["form"], "build": Build(seconds=trial.seconds, reused=0)}


def native_engine(job: Job, name: str, source: Json, arguments: Json) -> Json:
    recipe, version = arguments["options"], job.installed.tensorrt["version"]
    for use in misread(source["network"]["ops"], version):
        reason = f"Not built, since TensorRT {version} would give other answers for its {use}."
        return {"failed": reason, "details": {"failure": "error", "unparsed": True}}
    calibration = arguments["calibration"] if recipe["precision"] == "int8" else None
    kept = KeptEngine((name, source["fingerprint"], version, job.installed.gpu), calibration)
    build = kept.build()
    guess_s = None if build else seconds_on_a_nano(source["network"], recipe["precision"])
    caches = {"built": build and str(kept.path), "timing_cache": timing_cache_of(job.installed)}
    trial, log = job.builds.run(name, {**arguments, **caches}, guess_s)
    if trial.failure:
        failure = failed_form(f"Building it failed. {_why(trial.failure, log)}", trial)
        failure["details"]["unparsed"] = log.parsing_failed
        return failure
    form = trial.reports["form"]
    if build is None:
        build = _facts(trial, log, recipe["dla"])
        kept.keep(form["engine"], build)
    if build.get("dla_parts") == 0:
        return failed_form("No layer of it can run on the DLA.", trial)
    return {**form, "build": build}


def _facts(trial: Trial, log: BuildLog, is_for_the_dla: bool) -> Build:
    build, on_gpu = Build(seconds=trial.seconds, reused=0), log.layers["gpu"]
    if is_for_the_dla:
        build["dla_parts"], build["gpu_layers"] = len(log.layers["dla"]), len(on_gpu)
        build["fell_back"] = on_gpu[:_MOST_NAMED_LAYERS]
    return build


def _why(failure: Failure, log: BuildLog) -> str:
    if not failure.message.startswith(_TRTEXEC_FAILED):
        return failure.message
    ending = failure.message[len(_TRTEXEC_FAILED) :]
    return log.why_it_failed() or f"{ending} It gave no reason; --verbose shows all that it said."

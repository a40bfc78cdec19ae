"""Tuning from a prepared folder, where neither the original nor TensorFlow is at hand."""

from typing import Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.settings import Settings
from jetbench.runtimes.tensorrt import FOR_THE_PARSER
from jetbench.tune.converting import Converter
from jetbench.tune.job import Job
from jetbench.tune.options import TuneOptions
from jetbench.tune.prepared_folder import PreparedFolder
from jetbench.tune.subjects import Subject

# What decides the networks or the reference, by the name of its argument.
_SETTLED = {
    "input": "--input",
    "shape": "--shape",
    "batch": "--batch",
    "pixel_range": "--pixel-range",
    "signature": "--signature",
    "outputs": "--output",
    "imports": "--import",
    "labels": "--labels",
    "min_score": "--min-score",
}
CARRIED_OPTIONS = ("tolerance", "score_threshold", "min_score")


def with_its_options(
    folder: PreparedFolder, options: TuneOptions, settings: Settings
) -> TuneOptions:
    """Those given to `prepare` hold unless others are given now."""
    given = {**settings._asdict(), **options._asdict()}
    settled = [flag for name, flag in _SETTLED.items() if given[name]]
    if settled:
        raise InputError(
            f"A prepared folder brings its own inputs and shapes. Give {', '.join(settled)} to "
            "`jetbench prepare` instead."
        )
    defaults = TuneOptions()._asdict()
    carried = folder.facts["options"].items()
    return options._replace(**{n: value for n, value in carried if given[n] == defaults[n]})


class PreparedConverter(Converter):
    """The reference, the split and the ONNX come from the folder. The rest is made from those."""

    def __init__(self, job: Job, folder: PreparedFolder) -> None:
        self._job, self._bench, self._folder = job, job.bench, folder

    @property
    def identity(self) -> Json:
        return dict(self._folder.facts["original"])

    def reference(self, batch: Optional[int]) -> Json:
        device = "gpu" if self._job.installed.gpu else "cpu"
        model: Json = {"runtime": None, "settings": {}}
        return {**self._folder.reference, "model": model, "device": device}

    def split(self, batch: Optional[int]) -> Json:
        assert self._folder.split
        return self._folder.split

    def form(self, name: str, subject: Subject) -> Json:
        if name in ("onnx", FOR_THE_PARSER):
            return self._folder.form_of(subject.reference["folder"])
        return super().form(name, subject)

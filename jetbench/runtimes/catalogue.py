"""All the runtimes, and what they offer between them."""

import importlib
import os
import pkgutil
from typing import Dict, Iterable, List, Optional

from jetbench.errors import InputError
from jetbench.models import Format, ModelFile
from jetbench.models.model_file import PREPARED_MANIFEST
from jetbench.models.recognition import recognise_among
from jetbench.runtimes.description import PREPARED, Runtime
from jetbench.runtimes.installed import Package


def _described() -> Dict[str, Runtime]:
    modules = pkgutil.iter_modules([os.path.dirname(__file__)], "jetbench.runtimes.")
    found = (getattr(importlib.import_module(each.name), "RUNTIME", None) for each in modules)
    return {each.name: each for each in sorted(filter(None, found), key=lambda each: each.order)}


RUNTIMES = _described()
FORMATS = {each.name: each for runtime in RUNTIMES.values() for each in runtime.formats}
FORMATS["tuned"] = Format("tuned", "a folder from jetbench tune", "tuned", "tuned")
FORMATS[PREPARED] = Format(PREPARED, "a folder from jetbench prepare", "", PREPARED)
FORMS = {name: form for runtime in RUNTIMES.values() for name, form in runtime.forms.items()}
CANDIDATES = sorted(
    (each._replace(runtime=name) for name in RUNTIMES for each in RUNTIMES[name].candidates),
    key=lambda candidate: candidate.rank,
)


def packages_of(runtimes: Iterable[Runtime]) -> List[Package]:
    packages = (package for each in runtimes for package in (each.runs_on, *each.converts_with))
    return list(dict.fromkeys(filter(None, packages)))


def recognise(path: str, or_prepared: bool = False) -> ModelFile:
    if os.path.isfile(os.path.join(path, PREPARED_MANIFEST)):
        if not or_prepared:
            raise InputError(
                f"{path} was prepared for a board. Give it to `jetbench tune`, and use the result."
            )
        return ModelFile(path, PREPARED)
    if all(os.path.exists(os.path.join(path, name)) for name in ("model.onnx", "reference")):
        raise InputError(f"{path} lacks its {PREPARED_MANIFEST}. Copy the whole folder again.")
    return recognise_among(path, FORMATS.values())


def runtime_of(model: ModelFile) -> Optional[Runtime]:
    """None for a tuned folder, which brings its own, and for a prepared one."""
    return next((each for each in RUNTIMES.values() if FORMATS[model.format] in each.formats), None)

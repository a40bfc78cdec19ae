"""Lays a candidate out as the folder that the user would get, so that it is measured as such."""

import functools
import os
import re
import shutil
from pathlib import Path
from typing import List

from jetbench.compat import Json
from jetbench.models import ModelFile
from jetbench.models.model_file import TUNED_MANIFEST
from jetbench.record.files import write_json
from jetbench.runtimes.catalogue import RUNTIMES
from jetbench.runtimes.description import ORIGINAL, Candidate
from jetbench.runtimes.tensorflow import KERAS_FORMATS
from jetbench.tune.accuracy import accuracy_limits
from jetbench.tune.converting import Converter
from jetbench.tune.job import Job
from jetbench.tune.subjects import for_splitting, has_open_sizes, network_of

FORMAT = 1
NATIVE_LOADER = "tensorrt_engine"
_WORKER = Path(__file__).resolve().parents[1] / "worker"
_USED_BY_LOAD = ("accuracy", "samples", "batches", "gpu_identity", "user_code")
_DROP_IN = ("drop_in", "hooks")
_SIBLING_IMPORT = re.compile(r"^from \.(?: import ([\w, ]+)|(\w+))", re.MULTILINE)


def lay_out(folder: Path, candidate: Candidate, job: Job, converter: Converter) -> Json:
    """Gives its manifest. The model is only linked; publishing copies it."""
    reference, runtime = converter.reference(candidate.batch), RUNTIMES[candidate.runtime]
    limits = accuracy_limits(job, candidate.precision)
    form = (_link_split if candidate.is_split else _link_whole)(folder, candidate, job, converter)
    engine = {"workspace_bytes": job.engine_workspace_bytes} if candidate.has_engine else {}
    # Only TensorFlow runs the user's layers and ops, and a converted layer is plain ops.
    keeps_layers = candidate.loader == "tf_keras" or job.model.format not in KERAS_FORMATS
    imports = job.bench.settings.imports if runtime.runs_on is None and keeps_layers else ()
    shutil.copyfile(_WORKER / "tuned_load.py", folder / "load.py")
    more = ["split"] * candidate.is_split + ["rebuilding"] * (candidate.loader == NATIVE_LOADER)
    _copy_runtime([candidate.loader, *_USED_BY_LOAD, *more], folder / "runtime")
    for package in _DROP_IN:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_WORKER / package, folder / "runtime" / package, ignore=ignored)
    for name in imports:
        if name.endswith(".py"):
            shutil.copyfile(name, folder / _own_name(name))
    packages = job.installed.private_folder(runtime.runs_on)
    if packages:
        (folder / "packages").symlink_to(packages)
    requirements = job.installed.requirements(runtime.runs_on)
    requirements += ["pillow"] if form.get("decodes") else []
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in requirements))
    manifest = {
        "format": FORMAT,
        "candidate": candidate.name,
        "loader": candidate.loader,
        "model": form["name"],
        "rows": form["rows"],
        "device": candidate.device or reference["device"],
        "settings": {**form["settings"], **candidate.settings, **engine},
        "inputs": [
            {**each, **_taken(each["name"], form, reference)}
            for each in _tensors(reference["inputs"], form["inputs"])
        ],
        "outputs": _tensors(reference["outputs"], form["outputs"]),
        "imports": [_own_name(name) if name.endswith(".py") else name for name in imports],
        "requirements": requirements,
        "accuracy": {
            **{name: limits[name] for name in ("tolerance", "score_threshold")},
            "is_two_stage": reference["is_two_stage"],
        },
        "original": {**reference["original"], **converter.identity},
        "built_for": converter.engine_target(candidate) if candidate.has_engine else None,
        "build": form.get("build"),
    }
    write_json(folder / TUNED_MANIFEST, manifest)
    return manifest


def _link_whole(folder: Path, candidate: Candidate, job: Job, converter: Converter) -> Json:
    is_fixed = candidate.is_fixed or candidate.has_engine
    subject = converter.whole(candidate.batch, is_fixed)
    return _linked(converter.form(candidate.form, subject), folder, job.model)


def _link_split(folder: Path, candidate: Candidate, job: Job, converter: Converter) -> Json:
    split, whole = converter.split(candidate.batch), converter.whole(candidate.batch)
    takes_one_size = candidate.is_fixed or candidate.has_engine
    is_fixed = takes_one_size and any(map(has_open_sizes, split["networks"]))
    networks, builds = [], []
    for number, network in enumerate(split["networks"]):
        subject, place = network_of(whole, network, is_fixed), f"network{number}"
        (folder / "model" / place).mkdir(parents=True)
        form = _linked(converter.form(candidate.form, subject), folder / "model" / place, job.model)
        builds += [form["build"]] if "build" in form else []
        networks.append(
            {
                "model": f"{place}/{form['name']}",
                "settings": form["settings"],
                **{side: _tensors(network[side], form[side]) for side in ("inputs", "outputs")},
            }
        )
    link_model(Path(split["path"]), folder / "model", job.model)
    taken = for_splitting(converter.whole(candidate.batch, is_fixed))
    return {
        **converter.form(ORIGINAL, whole),
        "name": "model",
        "settings": {"networks": networks},
        "shapes": taken.shapes,
        "rows": taken.rows,
        "decodes": split["decodes"],
        "build": functools.reduce(_added, builds) if builds else None,
    }


def _added(first: Json, second: Json) -> Json:
    return {name: first[name] + second[name] for name in first}


def _linked(form: Json, folder: Path, original: ModelFile) -> Json:
    source = Path(form["path"])
    name = "model" if source.is_dir() else form.get("name", source.name)
    link_model(source, folder / name, original)
    return {**form, "name": name}


def _taken(name: str, form: Json, reference: Json) -> Json:
    """The loader cuts any batch into the form's rows."""
    sizes = form["shapes"][name]
    return {
        "accepts": [None, *sizes[1:]] if form["rows"] and sizes else sizes,
        "pixel_range": reference["pixel_ranges"].get(name),
    }


def _own_name(module_file: str) -> str:
    name = os.path.basename(module_file)
    return f"user_{name}" if name == "load.py" or name.startswith("model.") else name


def link_model(source: Path, link: Path, original: ModelFile) -> None:
    """All of a converted folder. The user's own may hold more than the model."""
    if not source.is_dir():
        link.symlink_to(source)
        return
    if source.samefile(original.path):
        files = [Path(name) for name in original._replace(path=str(source)).files()]
    else:
        files = [path for path in source.rglob("*") if path.is_file()]
    for file in files:
        target = link / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(file)


def _copy_runtime(modules: List[str], folder: Path) -> None:
    folder.mkdir()
    for name in modules:  # It grows with what each imports.
        code = (_WORKER / "runtimes" / f"{name}.py").read_text()
        (folder / f"{name}.py").write_text(code)
        imported = ", ".join(map("".join, _SIBLING_IMPORT.findall(code)))
        modules += set(filter(None, imported.split(", "))) - set(modules)


def _tensors(described: List[Json], inner_names: Json) -> List[Json]:
    return [
        {"inner": inner_names[each["name"]], **{k: each.get(k) for k in ("name", "dtype", "shape")}}
        for each in described
    ]

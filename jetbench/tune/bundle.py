"""Lays a candidate out as the folder that the user would get, so that it is measured as such."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import List, Sequence

from jetbench.models import ModelFile
from jetbench.models.model_file import TUNED_MANIFEST
from jetbench.record import Facts
from jetbench.runtimes.installed import Survey
from jetbench.tune.candidates import EXTRA_OF_LOADER, Candidate

FORMAT = 1
_WORKER = Path(__file__).resolve().parents[1] / "worker"
_USED_BY_LOAD = ("accuracy", "samples", "gpu_identity", "user_code")
_SIBLING_IMPORT = re.compile(r"^from \.(?: import )?(\w+)", re.MULTILINE)


def lay_out(
    folder: Path,
    candidate: Candidate,
    form: Facts,
    reference: Facts,
    survey: Survey,
    imports: Sequence[str],
    extra_facts: Facts,
) -> None:
    """The model is only linked; publishing copies it."""
    source = Path(form["path"])
    model_name = "model" if source.is_dir() else form.get("name", source.name)
    _link_model(source, folder / model_name)
    shutil.copyfile(_WORKER / "tuned_load.py", folder / "load.py")
    _copy_runtime([candidate.loader, *_USED_BY_LOAD], folder / "runtime")
    for name in imports:
        if name.endswith(".py"):
            shutil.copyfile(name, folder / _own_name(name))
    extra = EXTRA_OF_LOADER.get(candidate.loader)
    packages = survey.private_folder(extra)
    if packages:
        (folder / "packages").symlink_to(packages)
    requirements = survey.requirements(extra)
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in requirements))
    manifest = {
        "format": FORMAT,
        "candidate": candidate.name,
        "loader": candidate.loader,
        "model": model_name,
        "device": candidate.device or reference["device"],
        "settings": {**form["settings"], **candidate.settings},
        "inputs": _tensors(reference["inputs"], form["inputs"]),
        "outputs": _tensors(reference["outputs"], form["outputs"]),
        "imports": [_own_name(name) if name.endswith(".py") else name for name in imports],
        "requirements": requirements,
        **extra_facts,
    }
    (folder / TUNED_MANIFEST).write_text(json.dumps(manifest, indent=1))


def _own_name(module_file: str) -> str:
    name = os.path.basename(module_file)
    return f"user_{name}" if name == "load.py" or name.startswith("model.") else name


def _link_model(source: Path, link: Path) -> None:
    """File by file, since the user's folder may hold more than the model."""
    if not source.is_dir():
        link.symlink_to(source)
        return
    for file in ModelFile(str(source), "saved_model").files():
        target = link / Path(file).relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(file)


def _copy_runtime(modules: List[str], folder: Path) -> None:
    folder.mkdir()
    for name in modules:  # It grows with what each imports.
        code = (_WORKER / "runtimes" / f"{name}.py").read_text()
        (folder / f"{name}.py").write_text(code)
        modules += set(_SIBLING_IMPORT.findall(code)) - set(modules)


def _tensors(described: List[Facts], inner_names: Facts) -> List[Facts]:
    return [
        {"inner": inner_names[each["name"]], **{k: each[k] for k in ("name", "dtype", "shape")}}
        for each in described
    ]

"""The folder that `jetbench prepare` writes on a desktop, and `jetbench tune` reads on a board."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import List, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.models.model_file import PREPARED_MANIFEST
from jetbench.record.files import JsonFile, write_json

_MANIFEST = JsonFile(
    "manifest of a prepared folder", "Copy the whole folder again, or prepare anew."
)
_REFERENCE, _STEPS = "reference", "steps"
_OF_A_NETWORK = ("timed.npz", "calibration.npz")
_OF_THIS_MACHINE = ("folder", "model", "path")


def network_file(number: int) -> str:
    return f"model-{number + 1}.onnx" if number else "model.onnx"


def write_prepared(
    folder: Path, reference: Json, split: Optional[Json], forms: List[Json], facts: Json
) -> None:
    """`forms` has one for each network of the `split`, or one for the whole model."""
    shutil.copytree(reference["folder"], folder / _REFERENCE, copy_function=os.symlink)
    for number, form in enumerate(forms):
        (folder / network_file(number)).symlink_to(form["path"])
    if split:
        shutil.copytree(split["path"], folder / _STEPS, copy_function=os.symlink)
        for number, network in enumerate(split["networks"]):
            (folder / _samples_of(number)).mkdir()
            for name in _OF_A_NETWORK:
                (folder / _samples_of(number) / name).symlink_to(Path(network["folder"], name))
        split = {**_portable(split), "networks": list(map(_portable, split["networks"]))}
    files = [path for path in folder.rglob("*") if path.is_file()]
    manifest = {
        "format": _MANIFEST.version,
        **facts,
        "reference": _portable(reference),
        "split": split,
        "forms": list(map(_portable, forms)),
        "sizes": {str(path.relative_to(folder)): path.stat().st_size for path in sorted(files)},
    }
    write_json(folder / PREPARED_MANIFEST, {**manifest, "digest": _digest(manifest)})


class PreparedFolder:
    """Its parts are as tune/converting.py gives them, with the paths of this copy."""

    def __init__(self, path: str) -> None:
        self._folder = Path(path).resolve()
        self.facts = manifest = _MANIFEST.read(os.path.join(path, PREPARED_MANIFEST))
        if manifest.get("digest") != _digest(manifest):
            raise InputError(f"{path}/{PREPARED_MANIFEST} has been changed. {_MANIFEST.remedy}")
        for name, size in manifest["sizes"].items():
            file = self._folder / name
            if not file.is_file() or file.stat().st_size != size:
                fault = "is cut short or changed" if file.is_file() else "is missing"
                raise InputError(f"{os.path.join(path, name)} {fault}. {_MANIFEST.remedy}")
        self.has_real_inputs: bool = manifest["has_real_inputs"]
        self.reference = {**manifest["reference"], "folder": str(self._folder / _REFERENCE)}

    @property
    def split(self) -> Optional[Json]:
        split = self.facts["split"]
        if split is None:
            return None
        networks = [
            {**network, "folder": str(self._folder / _samples_of(number))}
            for number, network in enumerate(split["networks"])
        ]
        return {**split, "path": str(self._folder / _STEPS), "networks": networks}

    def form_of(self, samples_folder: str) -> Json:
        """The ONNX of the network, or of the whole model, whose samples these are."""
        subjects = self.split["networks"] if self.split else [self.reference]
        number = [each["folder"] for each in subjects].index(samples_folder)
        path = str(self._folder / network_file(number))
        return {**self.facts["forms"][number], "path": path, "name": network_file(0)}


def _samples_of(number: int) -> str:
    return f"{_REFERENCE}/network{number}"


def _portable(facts: Json) -> Json:
    return {key: value for key, value in facts.items() if key not in _OF_THIS_MACHINE}


def _digest(manifest: Json) -> str:
    """Publishing adds `files`."""
    content = {key: value for key, value in manifest.items() if key not in ("digest", "files")}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

"""--out: it is only ever replaced whole, and only if jetbench wrote all that is in it."""

import os
import shutil
from pathlib import Path
from typing import Set

from jetbench.errors import InputError
from jetbench.models.model_file import PREPARED_MANIFEST, TUNED_MANIFEST
from jetbench.record.files import JsonFile, write_json

RECORD_FILE = "record.json"
_MANIFEST = JsonFile("manifest", "Tune again.", version_key=None)


def checked_destination(given: str) -> Path:
    out = Path(given).resolve()
    if os.path.ismount(out) or out == Path.cwd() or out in Path.cwd().parents:
        raise InputError(
            f"--out {given} is in use and cannot be replaced. Name a folder inside it."
        )
    try:
        _require_ours(out)
    except OSError as error:
        raise InputError(f"Cannot read --out {given}: {error.strerror}.") from error
    return out


def publish(candidate_folder: Path, record_json: str, out: Path, staging: Path) -> None:
    """`staging` is a new path on the same file system."""
    shutil.rmtree(staging, ignore_errors=True)
    try:
        _publish(candidate_folder, record_json, out, staging)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _publish(candidate_folder: Path, record_json: str, out: Path, staging: Path) -> None:
    draft = staging / "new"
    shutil.copytree(candidate_folder, draft, ignore=shutil.ignore_patterns("__pycache__"))
    (draft / RECORD_FILE).write_text(record_json)
    manifest = _MANIFEST.read(_manifest_in(draft))
    manifest["files"] = sorted(_files_in(draft))
    write_json(_manifest_in(draft), manifest)
    for name in manifest["files"]:  # A power cut must not leave the new name on empty files.
        with open(draft / name, "rb") as file:
            os.fsync(file.fileno())
    _require_ours(out)
    if out.exists():
        out.rename(staging / "old")
    draft.rename(out)


def _manifest_in(folder: Path) -> Path:
    prepared = folder / PREPARED_MANIFEST
    return prepared if prepared.exists() else folder / TUNED_MANIFEST


def _require_ours(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise InputError(f"--out {out} is a file. Name a new folder.")
    try:
        ours = set(_MANIFEST.read(_manifest_in(out))["files"])
    except (InputError, LookupError, TypeError):
        ours = set()
    foreign = _files_in(out) - ours if ours else set(os.listdir(out))
    if foreign:
        raise InputError(
            f"--out {out} holds {min(foreign)}, which jetbench did not write. "
            "Name a new folder, or empty this one."
        )


def _files_in(folder: Path) -> Set[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {
        str(p.relative_to(folder))
        for p in paths
        if "__pycache__" not in p.relative_to(folder).parts
    }

"""The files that the first release wrote."""

import json
import shutil
from pathlib import Path

FROZEN = Path(__file__).with_name("format-1")


def frozen_json(name):
    return json.loads((FROZEN / name).read_text(encoding="utf-8"))


def thawed(name, folder):
    """A copy to work on: even reading a store, or importing a loader, can write beside it."""
    copy = shutil.copytree if (FROZEN / name).is_dir() else shutil.copyfile
    copy(str(FROZEN / name), str(folder / name))
    return folder / name


def key_types(value, path=()):
    """Each nested key's path, with its JSON type. The items of a list share a path."""
    kind = "number" if type(value) in (int, float) else type(value).__name__
    found = {(path, kind)}
    if isinstance(value, dict):
        found.update(*(key_types(item, (*path, key)) for key, item in value.items()))
    if isinstance(value, list):
        found.update(*(key_types(item, (*path, "[]")) for item in value))
    return found


def lost_keys(released, today):
    """A key that was null may now hold anything."""
    kept = key_types(today)
    kept |= {(path, "NoneType") for path, _ in kept}
    return sorted(f"{'.'.join(path)}: {kind}" for path, kind in key_types(released) - kept)


def narrowed(today, released):
    """`today` without the keys that have been added since `released`, at any depth."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: narrowed(today[key], released[key]) for key in today if key in released}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return [narrowed(*pair) for pair in zip(today, released)]
    return today

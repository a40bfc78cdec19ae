"""Imports the modules that --import names, for their custom layers and ops."""

import importlib
import os
import sys
from typing import Any, Dict, List

from .base import BadInput


def import_user_modules(names: List[str]) -> Dict[str, Any]:
    """The classes and functions that they offer, by name, as Keras wants `custom_objects`."""
    objects: Dict[str, Any] = {}
    for name in names:
        module = _imported(name)
        objects.update(
            (key, value)
            for key, value in vars(module).items()
            if callable(value) and not _is_keras_own(value) and not key.startswith("__")
        )
    return objects


def _imported(given: str) -> Any:
    folder, name = os.getcwd(), given
    if given.endswith(".py"):
        folder, name = os.path.split(os.path.abspath(given)[: -len(".py")])
    sys.path.insert(0, folder)
    try:
        return importlib.import_module(name)
    except Exception as error:
        raise BadInput(f"Importing {given} failed: {type(error).__name__}: {error}") from error


def _is_keras_own(value: Any) -> bool:
    """A module's `from keras import Model, Input` must not replace what those names mean."""
    package = str(getattr(value, "__module__", "")).split(".")[0]
    return package in ("keras", "tf_keras", "tensorflow")

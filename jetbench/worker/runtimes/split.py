"""A split model: its networks in one runtime, and all around them in numpy."""

import json
import os
from typing import Any, Dict, Tuple

import numpy as np

from .base import Arrays, BaseModel, Settings
from .program import compiled

PROGRAM_FILE, CONSTANTS_FILE = "program.json", "constants.npz"


class _Network:
    def __init__(self, folder: str, form: Dict[str, Any], runtime: Any, settings: Settings) -> None:
        settings = {**settings, **form["settings"]}
        self.model = runtime(os.path.join(folder, form["model"]), settings)
        self.model.bind(settings)
        self._inputs = [(each["inner"], each["dtype"]) for each in form["inputs"]]
        self._outputs = [each["inner"] for each in form["outputs"]]

    def __call__(self, *arrays: Any) -> Tuple[Any, ...]:
        pairs = zip(self._inputs, arrays)
        results = self.model({name: np.asarray(each, dtype, "C") for (name, dtype), each in pairs})
        return tuple(results[name] for name in self._outputs)


class Model(BaseModel):
    """Its settings name the `runtime` that loads the `networks`."""

    def __init__(self, path: str, settings: Settings) -> None:
        networks = [
            _Network(path, form, settings["runtime"], settings) for form in settings["networks"]
        ]
        with open(os.path.join(path, PROGRAM_FILE), encoding="utf-8") as file:
            self._program = json.load(file)
        with np.load(os.path.join(path, CONSTANTS_FILE)) as stored:
            self._constants = {int(slot): stored[slot] for slot in stored.files}
        for slot, text in self._program["texts"]:
            self._constants[slot] = np.array(text.encode("latin-1"), object)
        self._run = compiled(self._program["steps"], networks)
        self.device = networks[0].model.device
        self.provider = getattr(networks[0].model, "provider", None)

    def __call__(self, feed: Arrays) -> Arrays:
        slots = self._constants.copy()
        slots.update((slot, feed[name]) for name, slot in self._program["inputs"].items())
        with np.errstate(all="ignore"):  # As TensorFlow gives infinity in silence.
            self._run(slots)
        return {name: slots[slot] for name, slot in self._program["outputs"].items()}

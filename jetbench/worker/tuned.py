"""Runs a folder that `jetbench tune` wrote, through that folder's own load.py."""

import importlib.util
import os
from typing import Any, Dict

from .runtimes.base import BadInput, Settings, Spec


def tuned_module(folder: str) -> Any:
    location = importlib.util.spec_from_file_location("_tuned", os.path.join(folder, "load.py"))
    assert location and location.loader
    module = importlib.util.module_from_spec(location)
    location.loader.exec_module(module)
    return module


def tuned_model_class(folder: str) -> Any:
    """With its runtime imported, and in the shape of runtimes/base.py's BaseModel."""
    module: Any = tuned_module(folder)
    module.Model.import_runtime()

    class TunedModel(module.Model):
        input_errors = (ValueError,)
        usual_inputs = {
            "shapes": {each["name"]: each["shape"] for each in module.TUNED["inputs"]},
            "pixel_range": next(
                filter(None, (each.get("pixel_range") for each in module.TUNED["inputs"])), None
            ),
        }

        @classmethod
        def start_device(cls, settings: Settings) -> None:
            if settings.get("device") not in (None, module.TUNED["device"]):
                raise BadInput(f"{folder} was tuned for the {module.TUNED['device'].upper()}.")
            if settings.get("threads"):
                cls._settings["threads"] = settings["threads"]
            super().start_device()

        def bind(self, settings: Settings) -> None:
            self.inputs, self.outputs = (
                [_spec(each) for each in module.TUNED[side]] for side in ("inputs", "outputs")
            )

    return TunedModel


def _spec(tensor: Dict[str, Any]) -> Spec:
    """Older folders take only the shape that they were timed with."""
    sizes = tensor.get("accepts", tensor["shape"])
    return Spec(tensor["name"], tensor["dtype"], sizes or [None] * len(tensor["shape"]))

"""Builds a tuned folder's engines again, for the TensorRT and the GPU that are here now."""

import contextlib
import json
import os
from pathlib import Path
from typing import Callable, List

from .accuracy import compare
from .base import Arrays, Call, Json
from .gpu_identity import gpu_identity
from .samples import read_samples, save_samples
from .tensorrt_engine import ENGINE_FILE, Model
from .trtexec import BuildFailed, build_engine

_DRAFT = "draft.engine"
_TF32_TOLERANCE = 0.02  # An Orin rounds float32 products as FP16 does.
_WORSE_THAN_BEFORE = 2  # Two builds of one network choose other kernels, and round otherwise.


def rebuild(here: str, manifest: Json, load_from: Callable[[str], Call]) -> None:
    """The old engines stay unless the new ones give the original's answers."""
    settings, model = manifest["settings"], os.path.join(here, manifest["model"])
    recipes = {
        os.path.join(model, each["model"]): each["settings"]["recipe"]
        for each in settings.get("networks", ())
    } or {model: settings["recipe"]}
    try:
        for folder, recipe in recipes.items():
            build_engine(folder, _DRAFT, recipe, settings["workspace_bytes"])
        outputs = _checked_outputs(here, manifest, load_from(_DRAFT))
        for folder in recipes:
            os.replace(os.path.join(folder, _DRAFT), os.path.join(folder, ENGINE_FILE))
    except BuildFailed as failure:
        raise RuntimeError(
            f"{failure} Its reason is above. A module that has no DLA, or no INT8, may need "
            "another form: run `jetbench tune` there."
        ) from None
    finally:
        for folder in recipes:
            with contextlib.suppress(FileNotFoundError):
                os.remove(os.path.join(folder, _DRAFT))
    manifest["built_for"] = {"gpu": gpu_identity(), "tensorrt": Model.tensorrt_version()}
    draft = os.path.join(here, "draft")
    save_samples(draft, outputs)
    os.replace(draft, os.path.join(here, "self-test-out.npz"))
    Path(draft).write_text(json.dumps(manifest, indent=1))
    os.replace(draft, os.path.join(here, "tuned.json"))


def _checked_outputs(here: str, manifest: Json, model: Call) -> List[Arrays]:
    inputs, before, original = (
        read_samples(os.path.join(here, f"self-test-{name}.npz"))
        for name in ("in", "out", "original")
    )
    outputs, limits = list(map(model, inputs)), manifest["accuracy"]
    earlier = compare(original, before, **limits).error or 0
    found = compare(original, outputs, **limits)
    most = max(limits["tolerance"], _TF32_TOLERANCE, _WORSE_THAN_BEFORE * earlier)
    if found.problem or (found.error or 0) > most:
        raise RuntimeError(
            f"With the new engine, {found.output} {found.problem or f'is off by {found.error:.3g}'}"
            ", so the old one stays. Run `jetbench tune` on the original."
        )
    return outputs

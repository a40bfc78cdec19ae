"""From a bare interpreter to a loaded model, phase by phase."""

import importlib
import importlib.util
import sys
from typing import Any, Dict, Optional

from .channel import Channel
from .load_failures import explained_load_failures
from .load_split import LoadSplit
from .memory import peak_rss_mib
from .protobuf_time import ProtobufTime
from .runtimes.base import BadInput, BaseModel
from .runtimes.user_code import import_user_modules
from .tuned import tuned_model_class


def load_model(request: Dict[str, Any], channel: Channel, protobuf: ProtobufTime) -> BaseModel:
    """`request` has the keys that measure/requests.py gives it."""
    sys.path += request.get("packages", ())
    with channel.phase("import"):
        if request["runtime"] == "tuned":
            model_class = tuned_model_class(request["path"])
        else:
            model_class = import_runtime(request["runtime"], request["if_missing"]).Model
        custom_objects = import_user_modules(request["imports"])
    settings = {**request["settings"], "custom_objects": custom_objects}
    with channel.phase("device"):
        model_class.start_device(settings)
    split = LoadSplit()
    with explained_load_failures(request, channel), split.watching(), protobuf.sampling():  # noqa: SIM117
        with channel.phase("load"):
            model = model_class(request["path"], settings)
    channel.report(
        device=model.device,
        provider=getattr(model, "provider", None),
        load_parts_s=split.seconds,
        load_protobuf_s=protobuf.seconds,
        peak_rss_mib=peak_rss_mib(),
    )
    model.bind(settings)
    return model


def import_runtime(name: str, if_missing: Optional[Dict[str, str]] = None) -> Any:
    try:
        return importlib.import_module(f".runtimes.{name}", __package__)
    except ModuleNotFoundError as error:
        wanted = (if_missing or {}).get(str(error.name))
        if wanted is None:
            raise
        how = "; `jetbench doctor` says how to install TensorFlow here" * (
            error.name == "tensorflow"
        )
        raise BadInput(
            f"The interpreter under test has no {wanted}. Name one that has with --python{how}."
        ) from error

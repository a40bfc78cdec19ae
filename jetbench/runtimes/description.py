"""How a runtime is described."""

from typing import Callable, Mapping, NamedTuple, Optional, Sequence

from jetbench.compat import Json
from jetbench.models import Format
from jetbench.runtimes.installed import Installed, Package

ORIGINAL = "original"
PREPARED = "prepared"  # The format of a folder from `jetbench prepare`.
PRECISIONS = ("full", "half", "int8")  # Finest first.


class Conditions(NamedTuple):
    """What decides whether a candidate can be tried."""

    installed: Installed
    model_format: str
    device: str  # Where the original ran.
    can_calibrate: bool

    def lacks_calibration(self) -> Optional[str]:
        why = "it is calibrated on real inputs; give --input with two or more"
        return None if self.can_calibrate else why

    def lacks_gpu(self) -> Optional[str]:
        return None if self.installed.gpu else "the CUDA driver shows no GPU"


Need = Callable[[Conditions], Optional[str]]  # Says why it is not met, or gives None.


class Form(NamedTuple):
    """What a model can be converted to."""

    converter: str  # A module of worker/converters/.
    source: str  # Another form, or ORIGINAL.
    options: Json = {}
    package: Optional[Package] = None
    only_after: Optional[str] = None  # A form whose failure it would repeat; its `earlier`.
    also_reads: Optional[str] = None  # A format that it takes as it is, in place of its source.
    also_needs: Optional[Package] = None
    hides_gpu: bool = False  # With one in sight, Keras 3 traces an LSTM as an op of cuDNN's.
    is_build: bool = False  # TensorRT times its kernels for it, which takes minutes.


class Candidate(NamedTuple):
    name: str
    form: str
    loader: str  # A module of worker/runtimes/.
    rank: int = 0  # Likely winners are low and tried first, so that a short budget is well spent.
    needs: Sequence[Need] = ()
    precision: str = "full"  # One of PRECISIONS.
    device: Optional[str] = None  # None: wherever TensorFlow ran the original.
    settings: Json = {}
    has_engine: bool = False  # It is built for one shape.
    is_calibrated: bool = False
    splits: bool = True  # It is worth trying on a split model's networks.
    is_split: bool = False
    is_fixed: bool = False  # Converted for one shape, since it failed with open ones.
    batch: Optional[int] = None
    runtime: str = ""  # The catalogue fills it in.

    def obstacle(self, conditions: Conditions) -> Optional[str]:
        return next(filter(None, (need(conditions) for need in self.needs)), None)


class Runtime(NamedTuple):
    name: str
    order: int  # In lists, and in telling formats apart.
    candidates: Sequence[Candidate]
    forms: Mapping[str, Form] = {}
    formats: Sequence[Format] = ()
    runs_on: Optional[Package] = None  # None: on TensorFlow.
    converts_with: Sequence[Package] = ()
    tracer: Optional[str] = None  # A module of worker/tracing/.
    converts_from: Sequence[str] = ()  # Formats, besides its own and TensorFlow's.
    probe: Optional[str] = None  # A module of worker/jobs/, whose answers its needs read.
    if_missing: Mapping[str, str] = {}  # By module: what to call it when it cannot be imported.

"""A result's `details`."""

from typing import Dict, List, Optional, Union

from jetbench.compat import NotRequired, TypedDict
from jetbench.record.types.board import ModeName
from jetbench.record.types.log import TrtexecRun
from jetbench.record.types.model import Graph, Input, Trace
from jetbench.record.types.telemetry import Events

Figures = Dict[str, float]  # By the name of a metric.
Moment = Dict[str, Union[float, bool]]  # Figures, with `t_s` and perhaps `throttled`.


class Estimate(TypedDict):
    value: float
    low: NotRequired[float]
    high: NotRequired[float]


class Window(TypedDict):
    t_s: float
    latency_p50_ms: float
    rss_mib: float


class UsedInputs(TypedDict):
    used: int
    available: int


class KerasVersions(TypedDict):
    running: str
    saved: Optional[str]
    custom_class: Optional[str]


class TaskScore(Estimate):
    metric: str
    inputs: int
    loss: float  # In points, against the original on the same inputs.
    unscored_error: float  # The worst among the outputs that the score does not cover.
    unscored_output: Optional[str]


class Accuracy(TypedDict):
    error: Optional[float]
    output: Optional[str]
    problem: Optional[str]
    proves_nothing: Optional[str]
    passed: bool
    tolerance: float
    inputs: NotRequired[int]
    of_detections: NotRequired[bool]  # The error is a change in a score or a box.
    resized_error: NotRequired[Optional[float]]  # At another size; None if it failed there.
    task: NotRequired[TaskScore]


class Build(TypedDict):
    """Of a candidate's engines together."""

    seconds: float
    reused: int  # How many of them an earlier tuning had built.
    dla_parts: NotRequired[int]  # Each is a run of layers.
    gpu_layers: NotRequired[int]  # Those of a DLA engine that fell back.
    fell_back: NotRequired[List[str]]  # The names of the first.


class ResultDetails(TypedDict, total=False):
    model_sha256: str
    runs: int
    trials: List[Figures]
    events: List[Events]
    phases: Dict[str, Figures]
    inputs: List[Input]
    input_keys: List[str]
    samples: Union[UsedInputs, int]  # For a tegrastats log, its count of samples.
    provider: str
    loader: str
    loader_reason: str
    still_cached_pct: float
    no_first_call: str
    trtexec: TrtexecRun
    fewest_calls: int  # That any process made.
    # Of the first process.
    calls_per_process: int
    phase_times: Dict[str, List[float]]
    timeline: List[Moment]
    warm_up_ms: List[float]
    over_time: List[Window]
    latency_quantiles_ms: List[float]
    # Of the traced process.
    trace: Trace
    graph: Graph
    trace_error: str
    # Of a failed process.
    failure: str
    exhausted: bool  # A candidate that ran out of memory or time.
    output: str
    keras_versions: KerasVersions
    # Of a tuning candidate.
    runtime: str
    precision: str
    accuracy: Accuracy
    finalist: bool
    held_back: bool
    split: bool
    build: Build
    unparsed: bool  # TensorRT's parser refused the ONNX file.
    fixed_shapes: Dict[
        str, List[Optional[int]]
    ]  # Of the inputs that take less than the original's.
    # Which of several it is: of a comparison, of power modes, of fixes.
    side: str
    power_mode: ModeName
    stage: str
    # Of a suite's model.
    settings: Dict[str, str]
    first_runs: int  # The processes after these measured it again.

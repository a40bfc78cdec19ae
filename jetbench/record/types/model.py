"""A model's file, its graph and its trace."""

from typing import Dict, List, Optional

from jetbench.compat import NotRequired, TypedDict


class Tensor(TypedDict):
    name: str
    dtype: str
    shape: Optional[List[Optional[int]]]


class Input(Tensor):
    declared: Optional[List[Optional[int]]]
    generated: bool
    guessed: bool


class Signature(TypedDict):
    inputs: List[Tensor]
    outputs: List[Tensor]


class Model(TypedDict):
    path: str
    format: Optional[str]
    size_mib: NotRequired[float]
    saved_by: NotRequired[Optional[str]]
    parameters: NotRequired[Optional[int]]
    signatures: NotRequired[Dict[str, Signature]]
    examined: NotRequired[List[str]]


class NodeGroup(TypedDict):
    op: str
    dtypes: List[str]
    count: int
    nodes: List[str]
    gpu_dtypes: NotRequired[List[str]]


class StepwiseRnn(TypedDict):
    layer: str
    why: str
    is_saved: NotRequired[bool]


class Parts(TypedDict):
    """A model as "pre", "network" and "post"."""

    ops: Dict[str, int]
    networks: int
    suppressions: int
    loops: int
    is_wrapped: bool  # There is work around the network that `tune` would split off.


class Graph(TypedDict, total=False):
    ops: Dict[str, int]
    variable_values: int
    functions_saved: int
    unknown_ops: List[str]
    float64: List[NodeGroup]
    pinned_to_cpu: List[NodeGroup]
    cpu_only: List[NodeGroup]  # Absent under a TensorFlow that lists no GPU kernels.
    stepwise_rnns: List[StepwiseRnn]
    postprocessing_nodes: int
    parts: Parts
    format: str  # Where the ops are not TensorFlow's.
    unbuilt_trt_engines: List[str]
    layers: int  # Of a TensorRT engine, which has no ops.


class TracedOp(TypedDict):
    op: str
    device: str
    count: int
    ms: float


class TracedNode(TypedDict):
    node: str
    op: str
    device: str
    ms: float


class Trace(TypedDict):
    ops: List[TracedOp]
    nodes: List[TracedNode]
    postprocessing_ms: float
    parts_ms: NotRequired[Dict[str, float]]

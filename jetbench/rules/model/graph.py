"""What a model's graph and its trace show: the ops that will hurt on a GPU."""

import re
from typing import List

from jetbench.causes import catalogue, finding
from jetbench.record import Holds, Record, contents_of, headline
from jetbench.record.parts import is_tensorflows
from jetbench.record.types.model import Graph, NodeGroup
from jetbench.rules.registry import CannotCheck, Outcome, rule

# Ops whose work grows faster than their data, or that sweep a whole feature map.
_HEAVY = re.compile(
    r".*(MatMul|Conv[23]?D?(Backprop|$)|Conv2d|Einsum|Pool|FFT|FusedBatchNorm|Dilation2D|LRN).*"
    r"|Resize.*|CropAndResize|ExtractImagePatches|Matrix(Inverse|Solve.*)|Cholesky|Svd|Qr"
)
# On the CPU by design: plumbing, state, input pipelines, and suppression, which is quicker there.
_BELONGS_ON_THE_CPU = re.compile(
    r".*(Placeholder|Const|Identity|Assert|Print|Save|Restore|Variable|Table|Dataset|Iterator"
    r"|Summary|TensorList|TensorArray|NonMaxSuppression|Shape|Switch|Merge|Enter|Exit).*"
)
_REAL_WORK_DTYPES = {"float16", "bfloat16", "float32", "float64", "complex64", "complex128"}
_SMALL_REGISTER_FILES = ("5.3", "6.2")
_NAMED_NODES = 5


def graph_of(record: Record) -> Graph:
    """Empty if none was read."""
    result = headline(record)
    return (result.details if result else record.details).get("graph", {})


def _listed(groups: List[NodeGroup]) -> str:
    lines = []
    for group in groups:
        more = group["count"] - _NAMED_NODES
        kind = f"{group['op']} on {', '.join(group['dtypes'])}" if group["dtypes"] else group["op"]
        lines += [f"    {name} ({kind})" for name in group["nodes"][:_NAMED_NODES]]
        lines += [f"    and {more} more"] if more > 0 else []
    return "\n".join(lines)


def _heavy(groups: List[NodeGroup]) -> List[NodeGroup]:
    return [group for group in groups if _HEAVY.fullmatch(group["op"])]


@rule("op-without-gpu-kernel", Holds.CALLS | Holds.INSPECTION)
def ops_have_gpu_kernels(record: Record) -> Outcome:
    """Each op that does real work has a GPU kernel for its data type."""
    graph = graph_of(record)
    if not is_tensorflows(graph):
        if Holds.INSPECTION in contents_of(record):
            raise CannotCheck("no TensorFlow graph was read from this model")
        return None
    if "cpu_only" not in graph:
        raise CannotCheck("this TensorFlow is a CPU-only build, so it lists no GPU kernels")
    heavy = _heavy(graph["cpu_only"])
    if heavy:
        evidence = f"These will run on the CPU, whatever tf.device says:\n{_listed(heavy)}"
        return finding("op-without-gpu-kernel", evidence, fix=_mend(heavy[0]))
    light = [
        group
        for group in graph["cpu_only"]
        if not _BELONGS_ON_THE_CPU.fullmatch(group["op"])
        and (_REAL_WORK_DTYPES.intersection(group["dtypes"]) or group["op"].startswith("Decode"))
    ]
    if light:
        return finding(
            "op-without-gpu-kernel",
            f"These run on the CPU, and none is heavy in itself:\n{_listed(light)}",
            fix="Nothing, if they are at the edge of the graph. In the middle, each costs two "
            "copies and a wait: replace it, or move it out of the model.",
            severity="info",
        )
    return f"all the work among {sum(graph['ops'].values())} reachable ops has a GPU kernel"


def _mend(group: NodeGroup) -> str:
    op, dtype = group["op"], next(iter(group["dtypes"]), "")
    if "float32" not in group["gpu_dtypes"] or dtype == "float32":
        return f"{op} has no GPU kernel to cast for. Replace it, or move it out of the model."
    exact = ", which is exact while all values stay below 2**24" if "int" in dtype else ""
    if "MatMul" in op:
        code = "tf.matmul(tf.cast(a, tf.float32), tf.cast(b, tf.float32))"
        return f"Compute it in float32{exact}:\n    product = tf.cast({code}, tf.{dtype})"
    return f"Cast its operands to float32{exact}:\n    x = tf.cast(x, tf.float32)"


@rule("op-pinned-to-cpu", Holds.CALLS | Holds.INSPECTION)
def heavy_ops_are_not_pinned(record: Record) -> Outcome:
    """The model does not itself place heavy ops on the CPU."""
    graph = graph_of(record)
    without_kernel = {(group["op"], *group["dtypes"]) for group in graph.get("cpu_only", [])}
    pinned = [
        group
        for group in _heavy(graph.get("pinned_to_cpu", []))
        if (group["op"], *group["dtypes"]) not in without_kernel
    ]
    return finding("op-pinned-to-cpu", f"These are pinned:\n{_listed(pinned)}") if pinned else None


@rule("float64-compute", Holds.CALLS | Holds.INSPECTION)
def heavy_ops_are_not_float64(record: Record) -> Outcome:
    """No heavy op computes in float64."""
    heavy = _heavy(graph_of(record).get("float64", []))
    return finding("float64-compute", f"These are heavy:\n{_listed(heavy)}") if heavy else None


@rule("rnn-not-cudnn", Holds.CALLS | Holds.INSPECTION)
def rnns_are_fused(record: Record) -> Outcome:
    """Each LSTM and GRU can use cuDNN."""
    layers = graph_of(record).get("stepwise_rnns", [])[:_NAMED_NODES]
    if not layers:
        return None
    evidence = "\n".join(f"{each['layer']} runs step by step: {each['why']}." for each in layers)
    fix = catalogue()["rnn-not-cudnn"].fix
    if layers[0].get("is_saved"):
        fix += "\nKeras 3 also saves any RNN this way where it sees no GPU: export it on the board."
    return finding("rnn-not-cudnn", evidence, fix=fix)


@rule("tftrt-runtime-build", Holds.CALLS | Holds.INSPECTION)
def engines_are_built(record: Record) -> Outcome:
    """Each TF-TRT node has its engine saved with the model."""
    names = graph_of(record).get("unbuilt_trt_engines", [])
    if not names:
        return None
    listed = "\n".join(f"    {name}" for name in names[:_NAMED_NODES])
    return finding("tftrt-runtime-build", f"{len(names)} nodes have no saved engine:\n{listed}")


@rule("op-not-registered", Holds.INSPECTION)
def ops_are_known(record: Record) -> Outcome:
    """This TensorFlow knows each op that the model reaches."""
    unknown = graph_of(record).get("unknown_ops", [])
    if not unknown:
        return None
    cause = "tftrt-not-built" if all("TRT" in op for op in unknown) else "op-not-registered"
    return finding(cause, f"This TensorFlow does not know {', '.join(unknown)}.")


@rule("launch-too-many-resources", Holds.INSPECTION)
def kernels_fit_this_gpu(record: Record) -> Outcome:
    """The model has no op that is known not to launch on this GPU."""
    resizes = graph_of(record).get("ops", {}).get("ResizeBilinear")
    if not resizes or record.board.get("compute_capability") not in _SMALL_REGISTER_FILES:
        return None
    return finding(
        "launch-too-many-resources",
        f"The graph has {resizes} ResizeBilinear nodes. Some TensorFlow builds cannot launch that "
        "kernel on this GPU; `jetbench infer` shows whether yours can.",
        severity="info",
    )

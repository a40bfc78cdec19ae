"""Graphs that this machine cannot save or run: TF-TRT's, and any under a CPU-only build."""

from jetbench.record import Record
from jetbench.rules.engine import judge


def inspected(**graph):
    details = {"model": {"format": "saved_model"}, "graph": {"ops": {"Relu": 1}, **graph}}
    return judge(Record("inspect", details=details))


def group(op, dtype):
    return {"op": op, "dtypes": [dtype], "count": 1, "nodes": ["node"], "gpu_dtypes": []}


def test_a_cpu_only_build_says_that_it_cannot_know():
    record = inspected()
    assert (record.findings, record.passed) == ([], [])
    assert "CPU-only build" in record.unchecked[0].reason


def test_shape_arithmetic_tables_and_suppression_on_the_cpu_are_no_fault():
    harmless = [("FloorDiv", "int32"), ("LookupTableFindV2", "float32"), ("RestoreV2", "float32")]
    groups = [group(*each) for each in [*harmless, ("CombinedNonMaxSuppression", "float32")]]
    assert inspected(cpu_only=groups).findings == []


def test_a_light_float_op_on_the_cpu_is_only_information():
    (found,) = inspected(cpu_only=[group("Unique", "float32")]).findings
    assert (found.id, found.severity) == ("op-without-gpu-kernel", "info")


def test_engines_that_are_not_built_and_ops_that_are_unknown_are_named():
    assert inspected(unbuilt_trt_engines=["TRTEngineOp_0"]).findings[0].id == "tftrt-runtime-build"
    assert inspected(unknown_ops=["TRTEngineOp"]).findings[0].id == "tftrt-not-built"
    assert inspected(unknown_ops=["SentencepieceOp"]).findings[0].id == "op-not-registered"

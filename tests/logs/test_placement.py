from jetbench.logs import read_text
from tests.logs.judging import explained, ids, stamped

JOB = "/job:localhost/replica:0/task:0/device:"


def eager(op, device):
    return stamped(0, f"Executing op {op} in device {JOB}{device}")


def node(op, device):
    return f"block/{op}_1: ({op}): {JOB}{device}\n"


def counts(log):
    rows = read_text(log)["placement"]
    return [(row["op"], row["device"], row["runs"], row["nodes"]) for row in rows]


def test_ops_are_counted_by_device_with_the_commonest_first():
    log = eager("Cast", "CPU:0") + eager("Cast", "GPU:0") * 3 + node("Conv2D", "GPU:0") * 2
    assert counts(log) == [
        ("Cast", "GPU:0", 3, 0),
        ("Conv2D", "GPU:0", 0, 2),
        ("Cast", "CPU:0", 1, 0),
    ]


def test_a_node_reported_on_both_stdout_and_stderr_counts_once():
    tf1_form = stamped(0, f"block/Relu_1: (Relu){JOB}GPU:0")
    assert counts(node("Relu", "GPU:0") + tf1_form) == [("Relu", "GPU:0", 0, 1)]
    assert counts(tf1_form) == [("Relu", "GPU:0", 0, 1)]


def test_traces_of_one_function_share_a_row():
    log = eager("__inference_serve_12", "GPU:0") + eager("__inference_serve_98", "GPU:0")
    assert counts(log) == [("__inference_serve", "GPU:0", 2, 0)]


def test_a_matmul_on_the_cpu_is_a_fault_only_if_a_gpu_was_there_and_never_ran_it():
    on_cpu = eager("MatMul", "CPU:0")
    assert ids(explained(eager("Fill", "GPU:0") + on_cpu)) == ["op-without-gpu-kernel"]
    assert ids(explained(on_cpu)) == []
    assert ids(explained(eager("MatMul", "GPU:0") + on_cpu)) == []


def test_a_pipeline_built_for_every_frame_points_at_predict():
    pipeline = eager("FlatMapDataset", "CPU:0") + eager("ZipDataset", "CPU:0")
    assert ids(explained(pipeline * 6)) == ["predict-in-loop", "noise-dataset-on-cpu"]
    assert ids(explained(pipeline * 2)) == ["noise-dataset-on-cpu"]


def test_suppression_on_the_cpu_is_flagged_only_when_there_is_one_for_each_class():
    assert ids(explained(node("NonMaxSuppressionV3", "CPU:0") * 90)) == ["nms-postprocessing"]
    assert ids(explained(node("NonMaxSuppressionV3", "CPU:0"))) == []

import random

import pytest

from jetbench.logs.trtexec import BuildLog


def read(content, chance=None):
    log, start = BuildLog(), 0
    while start < len(content):
        size = chance.randint(1, 300) if chance else len(content)
        log.add(content[start : start + size])
        start += size
    log.add(b"\n")
    return log


def facts(log):
    return log.layers, log.layers_timed, log.parsing_failed, log.why_it_failed()


@pytest.mark.parametrize(
    "name, on_the_dla, on_the_gpu, reason",
    [
        ("8.0-nano-efficientdet-lite0-fp16", 0, 253, None),
        ("8.2-nano-fp32", 0, 26, None),
        ("8.4-dla-fallback-many", 5, 5, None),
        ("8.5-orin-best-cudagraph-profile", 0, 7, None),
        ("8.5-xavier-dla-failed-stdout-only", 0, 0, None),
        ("7-uint8-input-failed", 0, 0, "parser refused it: Unsupported ONNX data type: UINT8"),
        ("8.4-orin-abort", 0, 1, "Unsupported type"),
        ("8.5-build-failed", 0, 0, "SCA_IndexRebatch_TRT: could not find any supported formats"),
    ],
)
def test_real_builds_are_read_however_their_output_is_cut(
    field_data, name, on_the_dla, on_the_gpu, reason
):
    content = (field_data / "trtexec" / f"{name}.log").read_bytes()
    log = read(content)
    assert (len(log.layers["dla"]), len(log.layers["gpu"])) == (on_the_dla, on_the_gpu)
    assert reason in log.why_it_failed() if reason else log.why_it_failed() is None
    assert facts(read(content.replace(b"\n", b"\r\n"), random.Random(0))) == facts(log)


def test_progress_counts_each_layer_once_and_no_reformat():
    timed = [
        "a + b (CaskConvolution[0x8])",
        "a + b (Cudnn)",
        "x (in -> out) (Reformat[0x1])",
        "c (Pool)",
    ]
    lines = ["After vertical fusions: 9 layers", "After concat removal: 7 layers"]
    lines += [f"--------------- Timing Runner: {each}" for each in timed]
    log = read("".join(f"[01/01/2026-00:00:00] [V] [TRT] {line}\n" for line in lines).encode())
    assert (log.layers_timed, log.layer_count) == (2, 7)


def test_a_plugin_that_was_found_is_not_blamed_for_a_later_op():
    log = read(
        b"[I] [TRT] No importer registered for op: Mine_TRT. Attempting to import as plugin.\n"
        b'[E] [TRT] In node 7 with name: p and operator: Pad (f): INVALID_NODE: a && "Not so"\n'
        b"[E] Failed to parse onnx file\n"
    )
    assert log.why_it_failed() == "TensorRT's parser refused the op Pad: Not so."


@pytest.mark.parametrize(
    "lines, said",
    [
        (
            "[6] Invalid Node - pad_1\nThe pads must be known!",
            "refused the op Pad: The pads must be known!",
        ),
        ("[8] false", "lacks the op Pad."),
        ("[8] Assertion failed: rank > 0", "refused the op Pad: rank > 0."),
    ],
)
def test_each_way_in_which_a_parser_words_its_reason_is_read(lines, said):
    log = read(
        f"""[E] [TRT] ModelImporter.cpp:726: While parsing node number 12 [Pad -> "p"]:
[E] [TRT] ModelImporter.cpp:727: --- Begin node ---
[E] [TRT] ModelImporter.cpp:731: ERROR: ModelImporter.cpp:168 In function parseGraph:
{lines}
[E] Failed to parse onnx file""".encode()
    )
    assert log.why_it_failed() == f"TensorRT's parser {said}"


def test_any_bytes_are_taken():
    chance = random.Random(1)
    words = [
        b"[E] ",
        b" [V] ",
        b"[GpuLayer] ",
        b"Timing Runner: ",
        b'"',
        b" (",
        b"\n",
        b"\xff",
        b"a",
    ]
    for _ in range(200):
        content = b"".join(chance.choice(words) for _ in range(60))
        assert facts(read(content, chance)) == facts(read(content))

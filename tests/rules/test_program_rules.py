import pytest

from jetbench.record import Metric, Record, Result
from jetbench.record.types.profile import STAGES
from jetbench.report.sections.answer import answer_lines
from jetbench.rules.engine import judge

LINE = {"file": "app.py", "line": 42, "code": "cv2.bilateralFilter(frame, 9, 75, 75)"}
FILE = {
    "backend": "FFMPEG",
    "is_live": False,
    "width": 1920,
    "height": 1080,
    "fps": 30,
    "format": "",
}


def judged(ms, board=None, timeline=(), **facts):
    profile = {
        "frames": 100,
        "stages": {**dict.fromkeys(STAGES, 0), **ms},
        "lines": [{**LINE, "ms_per_frame": max(ms.values()), "stage": max(ms, key=ms.get)}],
        "keeps_up": False,
        **{key: [] for key in ("models", "loads", "threads", "over_time")},
        **facts,
    }
    metrics = {"frames_per_s": Metric(1000 / sum(ms.values()))}
    result = Result("app.py", "program", metrics=metrics, details={"timeline": list(timeline)})
    return judge(
        Record(
            "watch", board=board, results=[result], details={"profile": profile, "telemetry": None}
        ),
        only=CAUSES,
    )


CAUSES = (
    "app-capture",
    "app-preprocessing",
    "app-postprocessing",
    "app-output",
    "latency-drift",
    "predict-in-loop",
)


def found(record):
    return {each.id: each.severity for each in record.findings}


@pytest.mark.parametrize(
    "ms, expected",
    [
        ({"capture": 40, "model": 20}, {"app-capture": "warning"}),
        (
            {"postprocess": 40, "output": 40, "model": 20},
            {"app-postprocessing": "warning", "app-output": "warning"},
        ),
        ({"preprocess": 20, "model": 80}, {}),
        ({"preprocess": 3, "model": 1}, {}),
        ({"waiting": 90, "model": 10}, {}),
    ],
)
def test_a_stage_is_found_by_its_share_and_its_size(ms, expected):
    assert found(judged(ms)) == expected


def test_a_costly_stage_is_no_warning_while_the_program_keeps_up():
    record = judged({"preprocess": 20, "model": 5, "waiting": 8}, keeps_up=True)
    assert found(record) == {"app-preprocessing": "info"}


def test_the_first_sentence_has_the_rate_the_line_and_the_most_that_tuning_gains():
    record = judged({"preprocess": 85.9, "model": 16.9, "output": 38}, models=[{"style": "TFLite"}])
    assert answer_lines(record)[0].endswith(
        "7.1 frames a second. 61% of a frame is app.py:42, `cv2.bilateralFilter(frame, 9, 75, 75)`."
        " The model is 12%, so tuning it could gain 1.1x at most."
    )


def test_a_tuned_model_is_not_offered_for_tuning():
    record = judged({"preprocess": 30, "model": 10}, models=[{"style": "tuned folder"}])
    assert answer_lines(record)[0].endswith("The model, from its tuned folder, is 25%.")


@pytest.mark.parametrize("overhead_ms, expected", [(45, "error"), (20, "warning"), (3, None)])
def test_predict_is_judged_by_what_it_adds(overhead_ms, expected):
    use = {
        **LINE,
        "style": "predict",
        "ms_per_call": 50,
        "ms_per_frame": 50,
        "overhead_ms_per_frame": overhead_ms,
    }
    assert found(judged({"model": 50}, models=[use])).get("predict-in-loop") == expected


@pytest.mark.parametrize(
    "camera, is_jetson, has, lacks",
    [
        (FILE, True, "h264parse ! nvv4l2decoder", "drop=true"),
        ({**FILE, "is_live": True}, True, "appsink drop=true", "filesrc"),
        (FILE, False, "threading.Thread", "nvvidconv"),
    ],
)
def test_the_cure_for_capture_fits_the_source_and_is_valid_python(camera, is_jetson, has, lacks):
    [finding] = judged({"capture": 40}, {"is_jetson": is_jetson}, camera=camera).findings
    assert has in finding.fix and lacks not in finding.fix
    code = [line[4:] for line in finding.fix.splitlines() if line.startswith("    ")]
    compile("\n".join(code), "cure", "exec")


@pytest.mark.parametrize(
    "pixel_format, frame_ms, advised",
    [("YUYV", 200, True), ("YUYV", 33, False), ("MJPG", 200, False)],
)
def test_a_usb_camera_that_is_slow_in_yuyv_is_told_of_mjpg(pixel_format, frame_ms, advised):
    camera = {**FILE, "backend": "V4L2", "is_live": True, "format": pixel_format}
    record = judged({"waiting": frame_ms}, camera=camera, keeps_up=True)
    assert found(record) == ({"app-capture": "info"} if advised else {})


@pytest.mark.parametrize(
    "slope, warming, expected", [(0.3, 1, "warning"), (0.3, 0, "info"), (0, 1, None)]
)
def test_a_rate_that_sinks_as_the_board_warms_shows_as_that(slope, warming, expected):
    stretches = [{"t_s": t, "frames_per_s": 30 - slope * t} for t in range(40)]
    timeline = [{"t_s": t, "max_temp_c": 55 + warming * t} for t in range(40)]
    record = judged({"model": 40}, timeline=timeline, over_time=stretches)
    assert found(record).get("latency-drift") == expected
    assert ("warmed from 60 to 89.5 C" in str(record.findings)) == (expected == "warning")

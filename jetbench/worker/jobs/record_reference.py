"""Runs the original model on several inputs, and stores what candidates must reproduce."""

import os
import time
from typing import Any, Dict, Iterator, List, Sequence

import numpy as np

from ..accuracy_check import users_comparison
from ..channel import Channel
from ..feeds import Feeds, build_feeds
from ..feeds.arrays import MOST_FEED_BYTES, bytes_in
from ..feeds.generated import varied
from ..input_errors import explained_input_errors
from ..original_facts import original_facts
from ..protobuf_time import ProtobufTime
from ..reference.drawing import CHECKED, Draw, draw
from ..reference.judging import Judging, read_labels
from ..reference.open_shapes import at_another_size, has_independent_rows, shapes_in
from ..runtimes.accuracy import compare
from ..runtimes.base import Arrays, BadInput, Json
from ..runtimes.detections import Detector
from ..runtimes.samples import save_samples
from ..startup import load_model
from ..task.fitting import DoNotFit

_GENERATED_SAMPLES = 8
_MOST_JUDGED_BYTES = 512 * 2**20
# How many inputs are scored, and for how long the original may take over them.
_WITH_LABELS, _WITHOUT_LABELS = (10_000, 60.0), (500, 10.0)


def run(arguments: Json, channel: Channel) -> None:
    model = load_model(arguments["model"], channel, ProtobufTime())
    if arguments["accuracy"]["comparison"]:
        users_comparison(arguments["accuracy"]["comparison"])
    feeds = build_feeds(model.inputs, {**arguments["inputs"], "most": 1}, channel.ask)
    with explained_input_errors(model, feeds.facts["inputs"]), channel.phase("reference"):
        channel.report(reference=_Recorder(model, feeds, arguments).record())


class _Recorder:
    def __init__(self, model: Any, feeds: Feeds, arguments: Json) -> None:
        self._model, self._feeds, self._arguments = model, feeds, arguments
        self._first, self._limits = feeds.cycle[0], arguments["accuracy"]

    def record(self) -> Json:
        drawn = self._draw()
        checked = list(self._at(drawn.checked))
        if len(checked) < 2:  # One input cannot show that the outputs depend on it.
            checked += varied(checked[0], list(checked[0]), _GENERATED_SAMPLES - 1)
        expected = list(map(self._call, checked))
        self._save(timed=[self._first], inputs=checked, expected=expected)
        self._save(calibration=self._at(drawn.calibration))
        limits, settings = self._limits, self._arguments["model"]["settings"]
        parts = _parts(self._model)
        is_two_stage = bool(parts and parts["networks"] > 1 and parts["suppressions"])
        itself = compare(expected, expected, limits["tolerance"], limits["score_threshold"])
        return {
            **self._feeds.facts,
            **self._other_shapes(checked, is_two_stage),
            **self._task(drawn, expected),
            "doubt": f"{itself.output} {itself.problem}"
            if itself.problem
            else itself.proves_nothing,
            "outputs": _described(expected),
            "raw_outputs": _raw_outputs(expected, limits["score_threshold"]),
            "pixel_ranges": self._pixel_ranges(checked),
            "checked_samples": len(checked),
            "calibration_samples": len(drawn.calibration),
            "calibrating": [n for n, at in enumerate(drawn.checked) if at in drawn.calibration],
            "has_one_size": all(shapes_in(feed) == shapes_in(self._first) for feed in checked),
            "device": self._model.device,
            "is_wrapped": parts.get("is_wrapped", False),
            "is_two_stage": is_two_stage,
            "original": original_facts(self._model, settings, self._first, expected[0]),
        }

    def _call(self, feed: Arrays) -> Arrays:
        outputs, kept = self._model(feed), self._arguments["kept_outputs"]
        for name in set(kept) - set(outputs):
            raise BadInput(
                f"The model has no output {name!r}. It has: {', '.join(sorted(outputs))}."
            )
        return _dense({name: outputs[name] for name in kept or outputs})

    def _at(self, places: Sequence[int]) -> Iterator[Arrays]:
        source = self._feeds.source
        for feed in source.at(places) if source else [{}] * len(places):
            yield {**self._first, **feed}

    def _save(self, **files: Any) -> None:
        for name, samples in files.items():
            path = os.path.join(self._arguments["folder"], f"{name.replace('_', '-')}.npz")
            save_samples(path, samples)

    def _draw(self) -> Draw:
        """As many are judged as the disk and the time allow."""
        source, size = self._feeds.source, max(bytes_in(self._first), 1)
        self._call(self._first)
        start = time.perf_counter()
        self._call(self._first)
        most, seconds = _WITH_LABELS if self._arguments["labels"] else _WITHOUT_LABELS
        in_time = int(seconds / (time.perf_counter() - start))
        judged = max(CHECKED, min(most, _MOST_JUDGED_BYTES // size, in_time))
        return draw(source.count if source else 1, max(4, 2 * MOST_FEED_BYTES // size), judged)

    def _other_shapes(self, checked: List[Arrays], is_two_stage: bool) -> Json:
        has_rows = has_independent_rows(self._call, self._model.inputs, checked, is_two_stage)
        resized = at_another_size(self._call, self._model.inputs, checked, int(has_rows))
        if resized:
            self._save(resized_inputs=resized[0], resized_expected=resized[1])
        return {"has_independent_rows": has_rows, "takes_other_sizes": bool(resized)}

    def _task(self, drawn: Draw, expected: List[Arrays]) -> Json:
        """Labels that nobody asked for, from the names of folders, may fail to fit."""
        source, arguments = self._feeds.source, self._arguments
        if source is None or self._limits["comparison"]:
            return {}

        def judged(labels: Any) -> Json:
            judging = Judging(labels, expected, self._feeds.facts["batch"], self._limits)
            feeds = self._at(drawn.judged)
            task = judging.store(self._call, feeds, drawn, source.items, arguments["folder"])
            return {"task": task} if task else {}

        labels = read_labels(arguments["labels"])
        try:
            return judged(labels)
        except DoNotFit as why:
            if labels and not labels["are_folders"]:
                raise BadInput(f"The labels do not fit the model and its inputs: {why}.") from None
            return {**judged(None), "unused_labels": str(why)} if labels else {}

    def _pixel_ranges(self, checked: List[Arrays]) -> Json:
        """Of the inputs that are pictures. For the user's own arrays, it is what they spanned."""
        request = self._arguments["inputs"]
        ranges: Dict[str, List[float]] = {}
        for name, array in self._first.items():
            if array.ndim == 4 and array.dtype.kind in "iu" and array.itemsize == 1:
                ranges[name] = [int(np.iinfo(array.dtype).min), int(np.iinfo(array.dtype).max)]
            elif array.ndim == 4 and array.dtype.kind == "f" and request.get("frames"):
                ranges[name] = request["pixel_range"]
            elif array.ndim == 4 and array.dtype.kind == "f" and request.get("arrays"):
                ends = [end(feed[name]) for feed in checked for end in (np.min, np.max)]
                if np.isfinite(ends).all():
                    ranges[name] = [float(min(ends)), float(max(ends))]
        return ranges


def _raw_outputs(expected: List[Arrays], threshold: float) -> Dict[str, int]:
    """The bytes of each output of a detector that is no part of its detections."""
    detector = Detector.found_in(expected, threshold)
    others = set(expected[0]) - set(detector.outputs) if detector else ()
    return {name: expected[0][name].nbytes for name in sorted(others)}


def _parts(model: Any) -> Json:
    """Those of a TensorFlow model."""
    if not hasattr(model, "graph_and_ends"):
        return {}
    from ..graph.inlining import inlined
    from ..structure import summary

    return summary(*inlined(*model.graph_and_ends()))


def _dense(outputs: Arrays) -> Arrays:
    if not outputs:
        raise BadInput("The model has no outputs, so there is nothing to compare.")
    for name, value in outputs.items():
        if isinstance(value, list):
            raise BadInput(f"The output {name} is sparse or ragged. Export it as dense tensors.")
    return {name: np.asarray(value) for name, value in outputs.items()}


def _described(outputs: List[Arrays]) -> List[Dict[str, Any]]:
    return [
        {
            "name": name,
            "dtype": "string" if array.dtype.kind in "OSU" else array.dtype.name,
            "shape": [
                size if all(each[name].shape[axis] == size for each in outputs) else None
                for axis, size in enumerate(array.shape)
            ],
        }
        for name, array in sorted(outputs[0].items())
    ]

"""Which stage a sampled stack belongs to. Timed calls need none of this: their role says.

In order: what the library in use does, what the user's line calls, what the functions around it
are named, and last whether it comes before or after a model.
"""

import re
from typing import NamedTuple, Optional, Pattern, Sequence, Tuple

from jetbench.profile.sources import Sources, is_in_a_tuned_folder, is_jetbenchs
from jetbench.profile.spans import Place, Stack

# Kinds of waiting: for time to pass, for the next piece of work, and for another to finish.
SLEEP, HANDOFF, BLOCKED = "sleep", "handoff", "blocked"

Table = Sequence[Tuple[str, Pattern[str]]]


def _table(*rows: Tuple[str, str]) -> Table:
    return [(stage, re.compile(pattern)) for stage, pattern in rows]


def _first(table: Table, texts: Sequence[str]) -> Optional[str]:
    return next((stage for t in texts for stage, pattern in table if pattern.search(t)), None)


# By "file:function" of the libraries below the user's line, outermost first.
_LIBRARIES = _table(
    ("model", r"/(tensorflow/lite|tflite_runtime|ai_edge_litert|onnxruntime|polygraphy|pycuda)/"),
    ("model", r"/tensorflow/.*:(\w+\.)?_?numpy$|/torch/cuda/.*synchronize$|/worker/drop_in/"),
    ("output", r"/(logging|matplotlib|tkinter|pygame|paho|tqdm|rich)/|/ImageDraw\.py|/csv\.py"),
    ("output", r"/PIL/Image\.py:(Image\.)?(save|show)$|/supervision/(annotators|draw)/"),
    ("output", r"/(requests|urllib3)/.*:(\w+\.)?(post|put)$|/(rospy|rclpy)/.*publish$"),
    ("output", r"/imageio/.*:(\w+\.)?(append_data|imwrite)$|/(zmq|socket).*:(\w+\.)?send\w*$"),
    ("capture", r"/(picamera2?|jetcam|nanocamera|imutils/video|imageio|av|decord|mss)/"),
    ("capture", r"/PIL/\w+\.py:(\w+\.)?(open|load)$"),
    (BLOCKED, r"/(threading|queues?|pool|process)\.py:(\w+\.)?(put|join|map|starmap|apply)$"),
    (BLOCKED, r"/(subprocess\.py|http/client\.py)|/concurrent/futures/.*(result|as_completed)$"),
    (HANDOFF, r"/(threading|queue|multiprocessing/\w+)\.py:(\w+\.)?(wait|get|recv|next|poll)$"),
    (HANDOFF, r"/selectors\.py|/concurrent/futures/.*:_worker$|/(rospy|rclpy)/.*(sleep|wait)"),
)
_DRAWING = (
    "rectangle|putText|circle|line|polylines|ellipse|fill(Convex)?Poly|draw[A-Z]\\w+|arrowedLine"
)
# By the user's statement.
_CALLS = _table(
    ("model", r"synchronize\(|Synchronize\(|memcpy_[hd]to[hd]|cudaMemcpy|\.cpu\(\)|\.Detect\("),
    ("output", rf"\b({_DRAWING}|imshow|imwrite|imencode|waitKey|pollKey|print|savez?|savetxt)\("),
    ("output", r"\.(write\w*|flush|send\w*|publish|Render|dump|tofile|commit)\("),
    (SLEEP, r"\bsleep\(|\binput\(|wait_for_frames\("),
    (HANDOFF, r"\.(acquire|wait|accept|poll)\(|\bselect\(|^with [\w.]*(?i:lock|cond|mutex)\w*:"),
)
_READING = re.compile(
    r"\.(read\w*|recv\w*|Capture\w*|pull_sample)\(|\bimdecode\(|np\.(load|fromfile)\("
)
# By the words in the name of a function that is called from the loop.
_NAMES = _table(
    ("preprocess", r" (pre ?process\w*|letterbox) "),
    ("postprocess", r" (post ?process\w*|nms) "),
    ("output", r" (draw|render|display|show|annotat|overlay|visuali[sz]|plot|publish|upload)\w* "),
    ("output", r" (send|write|save|emit|log) |^ output $"),
    ("capture", r" (capture|grab|acquire|receive|read) | (get|next|fetch) frames? "),
)
_MAIN_LOOP = re.compile(r"\b(run|spin|exec_?|main|\w*loop\w*)\(\)")
_PREPARING = re.compile(
    r"resize|cvtColor|expand_dims|warpAffine|blobFromImage|normali[sz]|crop|prepar"
)


class _Relation(NamedTuple):
    depth: int  # How many calls of its stack a sample has in common with a model's call.
    is_before: Optional[bool]  # None: it is in native code that calls back, such as a main loop.


def _relation(sample: Stack, call: Stack) -> Optional[_Relation]:
    if not (sample and call) or sample[0][:2] != call[0][:2]:
        return None
    depth = 0
    while depth + 1 < min(len(sample), len(call)) and sample[depth][:3] == call[depth][:3]:
        if sample[depth + 1][:2] != call[depth + 1][:2]:
            break
        depth += 1
    ours, theirs = sample[depth], call[depth]
    is_outside = ours == theirs and len(sample) == depth + 1 < len(call)
    return _Relation(depth + 1, None if is_outside else ours.offset <= theirs.offset)


def _words(place: Place) -> str:
    name = place.function.rpartition(".")[2]
    return f" {' '.join(re.findall('[A-Z]?[a-z]+|[A-Z]+(?![a-z])', name)).lower()} "


class Stages:
    def __init__(self, sources: Sources, model_calls: Sequence[Stack], anchor: Stack) -> None:
        self._sources, self._model_calls, self._anchor = sources, model_calls, anchor

    def of(self, sample: Stack, otherwise: str) -> str:
        """`otherwise` is for a thread that calls no model."""
        related = list(filter(None, (_relation(sample, call) for call in self._model_calls)))
        to_anchor = _relation(sample, self._anchor)
        own = self._sources.own_place(sample)
        statement = self._sources.statement(own).names if own else ""
        if not sample:
            return HANDOFF
        if to_anchor and to_anchor.is_before is None:  # Else it is a return that frees memory.
            calling = statement if own == sample[-1] else f"{sample[-1].function}()"
            return HANDOFF if _MAIN_LOOP.search(calling) else otherwise
        loop_depth = max((each.depth for each in [*related, to_anchor] if each), default=0)
        names = _first(_NAMES, [_words(place) for place in sample[loop_depth:]])
        side = _side(related, names, [statement, *(p.function for p in sample[loop_depth:])])
        side = side or (names if names in ("preprocess", "postprocess") else otherwise)
        found = self._by_library(sample, own) or _first(_CALLS, [statement])
        if found is None and (names == "capture" or _READING.search(statement)):
            found = "capture"
        if found == "capture" and related and side != "preprocess":
            found = None  # After the model, what is read is a result or an asset.
        if found == HANDOFF and related and side != "preprocess" and own:
            found = BLOCKED
        return found or (names if names == "output" else None) or side

    def _by_library(self, sample: Stack, own: Optional[Place]) -> Optional[str]:
        below = sample[len(sample) - sample[::-1].index(own) :] if own else sample
        if any(is_in_a_tuned_folder(place.file) for place in below):
            return "model"
        return _first(_LIBRARIES, [":".join(place[:2]) for place in below])


def _side(related: Sequence[_Relation], named: Optional[str], code: Sequence[str]) -> Optional[str]:
    """Between two models, by the nearer one; between two equally near, by what the code says."""
    if not related:
        return None
    deepest = max(each.depth for each in related)
    sides = {each.is_before for each in related}
    if len(sides) > 1 and named in ("preprocess", "postprocess"):
        return named
    sides = {each.is_before for each in related if each.depth == deepest}
    is_before = any(map(_PREPARING.search, code)) if len(sides) > 1 else sides.pop()
    return "preprocess" if is_before else "postprocess"


def without_wrappers(stack: Stack) -> Stack:
    """The agent's frames are not the program's, but those of a stand-in are a model's."""
    return tuple(p for p in stack if not is_jetbenchs(p.file) or "/drop_in/" in p.file)


def is_in_call(sample: Stack, call: Stack) -> bool:
    """Whether it was taken within the agent's wrapper around this call."""
    depth = len(call)
    if not (depth and any(is_jetbenchs(place.file) for place in sample[depth : depth + 1])):
        return False
    return sample[depth - 1][:3] == call[-1][:3]

"""Times a wrapped call, and sends it as a span. Only the outermost call of a thread is one."""

import sys
from _thread import _local
from time import monotonic
from typing import Any, Callable, Dict, Hashable, List, NamedTuple, Optional, Sequence, Tuple

from ..hooks.patching import Function, Wrap
from .outbox import outbox, report_fault

_MOST_SHORTCUTS = 10_000


class Call(NamedTuple):
    args: Sequence[Any]
    kwargs: Dict[str, Any]
    result: Any


class Subject(NamedTuple):
    """What was called: a model's name, and what `tune` would need to be told of it."""

    name: str = ""
    path: str = ""
    style: str = ""
    signature: str = ""
    outputs: Tuple[str, ...] = ()


class Hook(NamedTuple):
    role: str  # One of Role in jetbench/profile/spans.py.
    subject: Callable[[Call], Optional[Subject]] = lambda _: Subject()  # None: not a span.
    describe: Callable[[Call], Dict[str, Any]] = lambda _: {}  # Asked once for each site.
    part_clock: Optional[Callable[[], float]] = None  # Such as the thread's CPU time.
    after: Optional[Callable[[int, Call], None]] = None  # Gets the site's number.
    is_graph_call: bool = False  # Within predict(), this is the model's own work.


class _Thread(_local):
    is_in_a_span = False
    part_s = 0.0
    tracing_s = 0.0
    inner_model: Any = None  # The first model that the outermost call called in turn.


thread = _Thread()
_shortcuts: Dict[Hashable, Tuple[int, List[Any]]] = {}


def timed(hook: Hook) -> Wrap:
    def wrap(function: Function) -> Function:
        def span(*args: Any, **kwargs: Any) -> Any:
            if thread.is_in_a_span:
                return _within_a_span(hook, function, args, kwargs)
            thread.part_s = -hook.part_clock() if hook.part_clock else 0.0
            thread.is_in_a_span, start = True, monotonic()
            try:
                result = function(*args, **kwargs)
                _send(hook, Call(args, kwargs, result), start, monotonic())
            finally:
                thread.is_in_a_span, thread.tracing_s, thread.inner_model = False, 0.0, None
            return result

        return span

    return wrap


def _within_a_span(hook: Hook, function: Function, args: Any, kwargs: Any) -> Any:
    if thread.inner_model is None and hook.role == "model":
        thread.inner_model = args[0]
    if not hook.is_graph_call:
        return function(*args, **kwargs)
    before, start = thread.part_s, monotonic()
    result = function(*args, **kwargs)
    thread.part_s = before + monotonic() - start
    return result


def traced(function: Function) -> Function:
    """For the function in which TensorFlow builds a graph."""

    def tracing(*args: Any, **kwargs: Any) -> Any:
        was_in_a_span, before, start = thread.is_in_a_span, thread.tracing_s, monotonic()
        thread.is_in_a_span = True  # A model that is only being traced is not being called.
        try:
            return function(*args, **kwargs)
        finally:
            thread.is_in_a_span = was_in_a_span
            thread.tracing_s = before + monotonic() - start
            if not was_in_a_span:
                thread.tracing_s, thread.inner_model = 0.0, None

    return tracing


def _send(hook: Hook, call: Call, start: float, end: float) -> None:
    try:
        subject = hook.subject(call)
        site = subject and _site(hook, subject, call, sys._getframe(2))
        if site:
            part_s = thread.part_s + (hook.part_clock() if hook.part_clock else 0)
            outbox().send(site, start, end, part_s, thread.tracing_s)
            if hook.after:
                hook.after(site, call)
    except Exception as error:
        report_fault(error)


def _site(hook: Hook, subject: Subject, call: Call, frame: Any) -> int:
    """A site is a subject and the whole stack that led to it. Line numbers are slow to ask for."""
    box, frames, shortcut = outbox(), [], [id(hook), subject]
    while frame:
        frames.append(frame)
        shortcut += id(frame.f_code), frame.f_lasti
        frame = frame.f_back
    key = (box.pid, *shortcut)
    if key in _shortcuts:
        return _shortcuts[key][0]
    stack = [_place(each) for each in reversed(frames)]
    number = box.site(
        (id(hook), subject, tuple(place[:3] for place in stack)),
        lambda: {"role": hook.role, "stack": stack, **subject._asdict(), **hook.describe(call)},
    )
    if len(_shortcuts) < _MOST_SHORTCUTS:  # The code is kept, so that its id stays its own.
        _shortcuts[key] = number, [each.f_code for each in frames]
    return number


def _place(frame: Any) -> Tuple[str, str, int, int]:
    code = frame.f_code
    name = getattr(code, "co_qualname", code.co_name)
    return code.co_filename, name, frame.f_lineno or 0, frame.f_lasti


def count(folder: str, event: str, reason: str) -> None:
    """For what became of a call under --use."""
    try:
        box, facts = outbox(), {"role": "count", "path": folder, "style": event, "name": reason}
        site = box.site((folder, event, reason), lambda: facts)
        if site:
            box.send(site, 0, 0, 0, 0)
    except Exception as error:
        report_fault(error)

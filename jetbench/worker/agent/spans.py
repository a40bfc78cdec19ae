"""Times a wrapped call, and sends it as a span. Only the outermost call of a thread is one.

Between two spans the program's work empties the CPU's caches, so each step that a span takes costs
several times what it would in a tight loop. Hence all that can be is worked out once for a site.
"""

from _thread import _local, get_ident
from os import getpid
from sys import _getframe
from time import monotonic
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from ..hooks.patching import Function, Wrap
from .outbox import Outbox, outbox, report_fault

_MOST_SHORTCUTS = 2000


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
    describe: Callable[[Call], Dict[str, Any]] = lambda _: {}
    part_clock: Optional[Callable[[], float]] = None  # Such as the thread's CPU time.
    after: Optional[Callable[[int, Call], None]] = None  # Gets the site's number.
    is_graph_call: bool = False  # Within predict(), this is the model's own work.


class _State:
    __slots__ = ("is_in_a_span", "part_s", "tracing_s", "inner_model", "identifier")

    def __init__(self) -> None:
        self.is_in_a_span = False
        self.part_s = self.tracing_s = 0.0
        self.inner_model: Any = None  # The first model that the outermost call called in turn.
        self.identifier = get_ident()


class _Thread(_local):
    def __init__(self) -> None:
        self.state = _State()


thread = _Thread()
# By the raw state of the stack. The code in it is kept, so that its ids stay its own.
_shortcuts: Dict[Tuple[int, ...], Tuple[Outbox, int, List[Any]]] = {}


def timed(hook: Hook) -> Wrap:
    part_clock, after, identity = hook.part_clock, hook.after, id(hook)
    is_model, is_load, is_sleep = (hook.role == role for role in ("model", "load", "sleep"))

    def wrap(function: Function) -> Function:
        def span(*args: Any, **kwargs: Any) -> Any:
            state = thread.state
            if state.is_in_a_span:
                return _within_a_span(hook, state, function, args, kwargs)
            state.part_s = -part_clock() if part_clock else 0.0
            state.is_in_a_span, start = True, monotonic()
            try:
                result = function(*args, **kwargs)
                end = monotonic()
                try:
                    part_s = (
                        args[0] if is_sleep else state.part_s + (part_clock() if part_clock else 0)
                    )
                    key: Any = (identity, getpid(), id(args[0]) if is_model else 0)
                    frame: Any = _getframe(1)
                    while frame:
                        key += (id(frame.f_code), frame.f_lasti)
                        frame = frame.f_back
                    known = None if is_load else _shortcuts.get(key)
                    box, site, _ = known or _find_site(hook, key, Call(args, kwargs, result))
                    if site:
                        saving_s = _time(after, site, Call(args, kwargs, result)) if after else 0.0
                        box.send(
                            site, state.identifier, start, end, part_s, state.tracing_s, saving_s
                        )
                except Exception as error:
                    report_fault(error)
            finally:
                state.is_in_a_span, state.tracing_s, state.inner_model = False, 0.0, None
            return result

        return span

    return wrap


def _time(after: Callable[[int, Call], None], site: int, call: Call) -> float:
    start = monotonic()
    try:
        after(site, call)
    except Exception as error:  # The span is still sent.
        report_fault(error)
    return monotonic() - start


def _within_a_span(hook: Hook, state: _State, function: Function, args: Any, kwargs: Any) -> Any:
    if state.inner_model is None and hook.role == "model":
        state.inner_model = args[0]
    if not hook.is_graph_call:
        return function(*args, **kwargs)
    before, start = state.part_s, monotonic()
    result = function(*args, **kwargs)
    state.part_s = before + monotonic() - start
    return result


def traced(function: Function) -> Function:
    """For the function in which TensorFlow builds a graph."""

    def tracing(*args: Any, **kwargs: Any) -> Any:
        state = thread.state
        was_in_a_span, before, start = state.is_in_a_span, state.tracing_s, monotonic()
        state.is_in_a_span = True  # A model that is only being traced is not being called.
        try:
            return function(*args, **kwargs)
        finally:
            state.is_in_a_span, state.tracing_s = was_in_a_span, before + monotonic() - start
            if not was_in_a_span:
                state.tracing_s, state.inner_model = 0.0, None

    return tracing


def _find_site(hook: Hook, key: Tuple[int, ...], call: Call) -> Tuple[Outbox, int, List[Any]]:
    """A site is a subject and the whole stack that led to it."""
    if hook.role == "load" or len(_shortcuts) >= _MOST_SHORTCUTS:
        _shortcuts.clear()  # The new model may have the address of an old one.
    box, subject, frames = outbox(), hook.subject(call), [_getframe(2)]
    while frames[-1].f_back:
        frames.append(frames[-1].f_back)
    stack, number = [_place(each) for each in reversed(frames)], 0
    if subject:
        facts = {"role": hook.role, "stack": stack, **subject._asdict()}
        places = tuple(place[:3] for place in stack)
        number = box.site((id(hook), subject, places), lambda: {**facts, **hook.describe(call)})
    found = _shortcuts[key] = box, number, [each.f_code for each in frames]
    return found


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
            box.send(site, 0, 0, 0, 0, 0)
    except Exception as error:
        report_fault(error)

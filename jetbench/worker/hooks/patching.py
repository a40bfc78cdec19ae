"""Wraps a library's functions as soon as the program imports it, and never imports it sooner."""

import functools
import gc
import sys
from _thread import get_ident
from types import ModuleType
from typing import Any, Callable, Dict, List, NamedTuple, Sequence, Set, Tuple

Function = Callable[..., Any]
Wrap = Callable[[Function], Function]
Action = Callable[[ModuleType], None]


class Target(NamedTuple):
    modules: Sequence[str]  # Where it is defined, in one release or another.
    names: Sequence[str]  # "function" or "Class.method". One that a release lacks is passed over.


class Importer:
    """Runs actions on modules just after their import. A fault in one goes to `on_fault`."""

    def __init__(self, on_fault: Callable[[Exception], None]) -> None:
        self._on_fault = on_fault
        self._actions: Dict[str, List[Action]] = {}
        self._prefixes: List[str] = []
        self._finding: Set[Tuple[int, str]] = set()
        sys.meta_path.insert(0, self)

    def after_import(self, name: str, action: Action) -> None:
        self._actions.setdefault(name, []).append(action)
        if name in sys.modules:
            self.run([action], sys.modules[name])

    def after_any_import(self, prefix: str, action: Action) -> None:
        self._prefixes.append(prefix)
        self.after_import(prefix, action)

    def wrap(self, target: Target, wrap: Wrap) -> None:
        made: List[Function] = []  # cv2 is imported twice, and a class inherits its methods.
        imported = set(filter(sys.modules.__contains__, target.modules))

        def wrap_all(module: ModuleType) -> None:
            for name in target.names:
                *classes, attribute = name.split(".")
                owner = vars(module).get(classes[0]) if classes else module
                original = _found(owner, attribute) if owner else None
                if callable(original) and not _is_or_wraps(original, made):
                    made.append(replace(owner, attribute, original, wrap))
                    if not classes and module.__name__ in imported:
                        _replace_copies(attribute, original, made[-1])

        for module_name in target.modules:
            self.after_import(module_name, wrap_all)

    def run(self, actions: List[Action], module: ModuleType) -> None:
        for action in actions:
            try:
                action(module)
            except Exception as error:
                self._on_fault(error)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        key = next(filter(name.startswith, self._prefixes), name)
        search = get_ident(), name
        if key not in self._actions or search in self._finding:
            return None
        self._finding.add(search)
        try:
            finders = [each.find_spec for each in sys.meta_path if hasattr(each, "find_spec")]
            spec: Any = next(filter(None, (find(name, path, target) for find in finders)), None)
        finally:
            self._finding.discard(search)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader, functools.partial(self.run, self._actions[key]))
        return spec


class _Loader:
    def __init__(self, loader: Any, then: Action) -> None:
        self._loader, self._then = loader, then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._then(module)


def _found(owner: Any, attribute: str) -> Any:
    scopes = owner.__mro__ if isinstance(owner, type) else [owner]
    return getattr(owner, attribute) if any(attribute in vars(each) for each in scopes) else None


def _is_or_wraps(function: Any, wrappers: List[Function]) -> bool:
    while function and not any(function is each for each in wrappers):
        function = getattr(function, "__wrapped__", None)
    return bool(function)


def _replace_copies(name: str, original: Function, wrapper: Function) -> None:
    """Those that `from ... import` has made already."""
    for module in list(sys.modules.values()):
        if isinstance(module, ModuleType) and vars(module).get(name) is original:
            vars(module)[name] = wrapper


def replace(owner: Any, attribute: str, original: Function, wrap: Wrap) -> Any:
    def inherited(self: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(super(owner, self), attribute)(*args, **kwargs)

    wrapper: Any = functools.wraps(original)(
        wrap(original if attribute in vars(owner) else inherited)
    )
    wrapper.autograph_info__ = None  # Or tf.function would rewrite its source.
    if isinstance(owner, ModuleType) and type(original) is type(len):
        wrapper = functools.wraps(original)(_Builtin(wrapper))
        wrapper.__module__ = owner.__name__
    try:
        setattr(owner, attribute, wrapper)
    except TypeError:
        _set_on_native_class(owner, attribute, wrapper)
    return wrapper


class _Builtin(functools.partial):
    """Like the native function that it stands for, it pickles by name and binds to no class."""

    def __reduce__(self) -> Any:
        return self.func.__name__

    def __get__(self, *_: Any) -> Any:
        return self


def _set_on_native_class(owner: type, attribute: str, value: Any) -> None:
    """A subclass of cv2.VideoCapture crashes when it is freed, and a proxy is another type."""
    import ctypes

    gc.get_referents(vars(owner))[0][attribute] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))


def argument(args: Sequence[Any], kwargs: Dict[str, Any], position: int, *names: str) -> Any:
    """One argument of a wrapped call, however it was passed; None if it was not."""
    if position < len(args):
        return args[position]
    return next((kwargs[name] for name in names if name in kwargs), None)

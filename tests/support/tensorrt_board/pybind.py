"""The manners of pybind11: checked arguments, enums that are not numbers, no new attributes."""

import enum
import functools
import inspect
import operator


def integer(value):
    return operator.index(value)


def integers(values):
    if isinstance(values, (str, bytes, dict)) or not hasattr(values, "__getitem__"):
        raise TypeError
    return [integer(value) for value in values]


def addresses(values):
    values = integers(values)
    if any(value < 0 for value in values):
        raise TypeError
    return values


def buffer(value):
    return bytes(memoryview(value))


def index_or_name(value):
    return value if isinstance(value, str) else integer(value)


def typed(function):
    """An annotation is a class that the argument must be, or a function that converts it."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*arguments, **keywords):
        try:
            values = signature.bind(*arguments, **keywords).arguments
            for name, kind in function.__annotations__.items():
                if name in values and not isinstance(kind, type):
                    values[name] = kind(values[name])
                elif name in values:
                    # A subclass that never called __init__ has no C++ object.
                    made = getattr(values[name], "_made", True)
                    if not (isinstance(values[name], kind) and made):
                        raise TypeError
        except TypeError:
            text = f"{function.__name__}(): incompatible function arguments. Invoked with: "
            raise TypeError(text + repr([*arguments[1:], *keywords.values()])[:200]) from None
        return function(**values)

    return call


class Enum(enum.Enum):
    def __int__(self):
        return self.value


def members(name, names):
    return Enum(name, names, start=0)


class Bound:
    """Only a property can be set, unless the class is one of the user's own."""

    def __setattr__(self, name, value):
        ours = type(self).__module__.startswith(__package__)
        if ours and name[0] != "_" and not isinstance(getattr(type(self), name, None), property):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        super().__setattr__(name, value)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


class Overridable(Bound):
    _made = False

    def __init__(self):
        self._made = True


class Dims(Bound):
    """Like a tuple, but neither JSON nor a dict takes it."""

    __hash__ = None

    def __init__(self, shape=()):
        self._shape = tuple(integers(shape))

    def __len__(self):
        return len(self._shape)

    def __getitem__(self, index):
        return self._shape[index]

    def __eq__(self, other):
        return self._shape == tuple(other)

    def __repr__(self):
        return repr(self._shape)

"""What every loader offers."""

from typing import Any, Callable, Dict, List, NamedTuple, Optional, Tuple, Type

Arrays = Dict[str, Any]  # numpy arrays by input or output name.
Json = Dict[str, Any]
Settings = Json
Call = Callable[[Arrays], Arrays]


class BadInput(ValueError):
    """The model or the inputs cannot be used as given. The message says what to do."""


class Spec(NamedTuple):
    """One input or output. A size, or the whole shape, is None where the model leaves it open."""

    name: str
    dtype: str
    shape: Optional[List[Optional[int]]]

    def __str__(self) -> str:
        if self.shape is None:
            return f"{self.name}: {self.dtype}[any shape]"
        sizes = ",".join("?" if size is None else str(size) for size in self.shape)
        return f"{self.name}: {self.dtype}[{sizes}]"


class BaseModel:
    """Constructing one loads the model; calling it returns once the results are on the host."""

    # What a call raises when it is given the wrong shape or values.
    input_errors: Tuple[Type[Exception], ...] = ()

    inputs: List[Spec]
    outputs: List[Spec]
    device = "cpu"

    @classmethod
    def start_device(cls, settings: Settings) -> None:
        """Do the set-up that any model would need, so that it is not counted as loading."""

    @classmethod
    def tensorrt_version(cls) -> Optional[str]:
        """That of the library which this runtime's engines would run on."""

    def __init__(self, path: str, settings: Settings) -> None:
        raise NotImplementedError

    def bind(self, settings: Settings) -> None:
        """Choose what to call. This is apart from loading, which can succeed where it fails."""

    def __call__(self, feed: Arrays) -> Arrays:
        raise NotImplementedError


def choose_signature(names: List[str], wanted: Optional[str]) -> str:
    """The wanted one, else serving_default, else the only one."""
    names = sorted(name for name in names if not name.startswith("__saved_model_"))
    if wanted is None and len(names) == 1:
        return names[0]
    if (wanted or "serving_default") in names:
        return wanted or "serving_default"
    if not names:
        raise BadInput(
            "The SavedModel has no signature to call. "
            "Save it again with tf.saved_model.save(model, path, signatures=function)."
        )
    problem = f"has no signature {wanted!r}" if wanted else "has several signatures"
    raise BadInput(f"The model {problem}. Choose with --signature: {', '.join(names)}.")

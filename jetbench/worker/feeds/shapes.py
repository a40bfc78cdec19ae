"""Decides each input's shape from the signature, --shape and --batch."""

from typing import Any, Dict, List, Optional, Sequence, Set

from ..runtimes.base import Arrays, BadInput, Spec

_GUESSED_IMAGE_SIDE = 224  # Most classifiers take it, and no detector rejects it.
_GUESSED_CHANNELS = 3
_GUESSED_LENGTH = 64
_CHANNEL_COUNTS = (1, 3, 4)
_LARGEST_SEQUENCE_BATCH = 16
UNNAMED = ""


class FixedBatch(BadInput):
    """The model cannot take this batch size, though it may take others."""


class Shapes:
    """`usual` holds the shapes that a tuned folder was timed with, which spare any guess."""

    def __init__(
        self,
        specs: List[Spec],
        given: Dict[str, List[Any]],
        batch: Optional[int],
        usual: Optional[Dict[str, List[int]]] = None,
    ):
        self.specs = specs
        self._usual = usual or {}
        self.batch = batch
        self.guessed: Set[str] = set()
        self.given = {self.spec_named(name, "--shape").name: sizes for name, sizes in given.items()}
        for spec in specs:
            if spec.name in self.given and not fits(spec, self.given[spec.name]):
                raise BadInput(f"The shape {self.given[spec.name]} does not fit the input {spec}.")
        self._check_batch()

    def spec_named(self, name: str, source: str) -> Spec:
        matches = [spec for spec in self.specs if name in (spec.name, UNNAMED)]
        if len(matches) != 1:
            problem = f"the model has no input {name!r}" if name else "each input needs its name"
            raise BadInput(f"In {source}, {problem}. Its inputs are {self.listed()}.")
        return matches[0]

    def listed(self) -> str:
        return "; ".join(map(str, self.specs)) or "none"

    def _check_batch(self) -> None:
        leading = [spec.shape[0] if spec.shape else None for spec in self.specs if spec.shape != []]
        if self.batch and None not in leading and self.batch not in (leading or [1]):
            raise FixedBatch(
                f"The model cannot take a batch of {self.batch}: its inputs are {self.listed()}. "
                "Export it with None as the first size."
            )

    def rows(self, spec: Spec) -> int:
        """The first size of this input."""
        if spec.shape and spec.shape[0] is not None:
            return spec.shape[0]
        known = [self.given.get(spec.name), *self.given.values(), self._usual.get(spec.name)]
        firsts = [sizes[0] for sizes in known if sizes]
        return self.batch or (firsts[0] if firsts else 1)

    def resolve(self, spec: Spec, open_sizes: Optional[Sequence[int]] = None) -> List[int]:
        """The full shape. Sizes that nobody gave come from `open_sizes`, or are guessed."""
        sizes = self.given.get(spec.name, spec.shape)
        if sizes is None:
            raise BadInput(
                f"The model does not declare the shape of {spec.name}. "
                f"Give it, as in --shape {spec.name}=1,224,224,3."
            )
        open_sizes = open_sizes or self._usual.get(spec.name)
        if open_sizes is None and None in sizes[1:]:
            self.guessed.add(spec.name)
        fallback = open_sizes or _guesses(spec)
        rest = [size or fallback[axis] for axis, size in enumerate(sizes) if axis]
        return [self.rows(spec), *rest] if sizes else []

    def batch_of(self, feed: Arrays) -> int:
        """A first size is a batch where the model leaves it open, or all inputs agree on it."""
        batched = [spec for spec in self.specs if feed[spec.name].ndim]
        open_first = [spec for spec in batched if not spec.shape or spec.shape[0] is None]
        firsts = {len(feed[spec.name]) for spec in open_first}
        if not open_first and all(_may_be_a_batch(feed[spec.name].shape) for spec in batched):
            firsts = {len(feed[spec.name]) for spec in batched}
        return self.batch or (firsts.pop() if len(firsts) == 1 else 1)


def _may_be_a_batch(shape: Sequence[int]) -> bool:
    """Not one axis of sound, nor one image of height, width and channels."""
    return len(shape) > 1 and (len(shape) != 3 or shape[0] <= _LARGEST_SEQUENCE_BATCH)


def fits(spec: Spec, shape: Sequence[int]) -> bool:
    if spec.shape is None:
        return True
    return len(shape) == len(spec.shape) and all(
        declared in (None, size) for declared, size in zip(spec.shape, shape)
    )


def channels_first(shape: Sequence[Optional[int]]) -> bool:
    return shape[1] in _CHANNEL_COUNTS and shape[3] not in _CHANNEL_COUNTS


def _guesses(spec: Spec) -> List[int]:
    shape = spec.shape or []
    if len(shape) != 4:
        return [_GUESSED_LENGTH] * len(shape)
    last = _GUESSED_IMAGE_SIDE if channels_first(shape) else _GUESSED_CHANNELS
    return [1, _GUESSED_IMAGE_SIDE, _GUESSED_IMAGE_SIDE, last]

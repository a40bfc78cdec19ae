"""What is converted: the whole model or one of its networks, and for which shapes."""

import os
from typing import Dict, List, NamedTuple, Optional, Tuple

from jetbench.compat import Json
from jetbench.models import ModelFile

Shapes = Dict[str, List[Optional[int]]]  # By an input's name. None is any size.


class Subject(NamedTuple):
    model: ModelFile
    reference: Json  # Its `inputs` and `outputs`, its `folder` of samples, and its `model` request.
    shapes: Shapes
    # Runtimes are quicker with a fixed batch, so the loader cuts any batch into these rows.
    # None where a batch's rows depend on each other, or the original fixes their number.
    rows: Optional[int] = None
    is_already: Optional[str] = None  # A form that needs no converting.

    @property
    def key(self) -> Tuple[object, ...]:
        return self.reference["folder"], sorted(self.shapes.items())


def whole_model(reference: Json, model: ModelFile, is_fixed: bool) -> Subject:
    is_open = not is_fixed and (reference["takes_other_sizes"] or not reference["has_one_size"])
    subject = Subject(model, reference, _shapes(reference, is_open))
    return _in_rows(subject, reference["batch"]) if reference["has_independent_rows"] else subject


def for_splitting(whole: Subject) -> Subject:
    """A split model takes one input at a time, so that its loops over the batch fall away."""
    return _in_rows(whole, 1) if whole.rows else whole


def network_of(whole: Subject, network: Json, is_fixed: bool) -> Subject:
    """`network` is one of a split form's."""
    model = ModelFile(os.path.join(network["folder"], "model.pb"), "graph_def")
    names = {side: [each["name"] for each in network[side]] for side in ("inputs", "outputs")}
    request = {**whole.reference["model"], "path": model.path, "runtime": "tf_frozen"}
    reference = {**network, "model": {**request, "settings": names}}
    return Subject(model, reference, _shapes(network, not is_fixed), is_already="frozen")


def has_open_sizes(reference: Json) -> bool:
    return _shapes(reference, is_open=True) != _shapes(reference, is_open=False)


def _shapes(reference: Json, is_open: bool) -> Shapes:
    return {
        each["name"]: each["declared"] or [None] * len(each["shape"]) if is_open else each["shape"]
        for each in reference["inputs"]
    }


def _in_rows(subject: Subject, rows: int) -> Subject:
    shapes: Shapes = {name: sizes and [rows, *sizes[1:]] for name, sizes in subject.shapes.items()}
    return subject._replace(shapes=shapes, rows=rows)

"""SavedModel folders."""

import glob
import os
from typing import Collection, List, Optional

from jetbench.errors import InputError
from jetbench.models import wire
from jetbench.models.damage import head_of, truncated
from jetbench.models.model_file import Format, ModelFile, listed

GRAPH_FILES = ("saved_model.pb", "saved_model.pbtxt")
_META_GRAPH, _META_INFO, _TAG = 2, 1, 4  # Field numbers, each inside the one before.
_INDEX_FOOTER = bytes.fromhex("57fb808b247547db")


def recognise_folder(folder: str, formats: Collection[Format]) -> ModelFile:
    os.listdir(folder)  # Raises if it may not be read, which would otherwise look empty.
    graphs = [os.path.join(folder, name) for name in GRAPH_FILES]
    graph = next(filter(os.path.exists, graphs), None)
    if graph is None:
        raise InputError(f"{folder} holds no saved_model.pb. {_hint(folder, formats)}")
    head_of(graph)
    for path in glob.glob(os.path.join(glob.escape(folder), "variables", "variables.*")):
        _check_variables(path)
    return ModelFile(folder, "saved_model", _serving_tags(graph) if graph == graphs[0] else None)


def _hint(folder: str, formats: Collection[Format]) -> str:
    patterns = [GRAPH_FILES[0], *(f"*{ending}" for each in formats for ending in each.endings)]
    for depth in range(3):
        for pattern in patterns:
            found = glob.glob(os.path.join(glob.escape(folder), *"*" * depth, pattern))
            if found:
                return f"Did you mean {min(found)}?"
    if os.path.exists(os.path.join(folder, "checkpoint")):
        return "It is a checkpoint, which has weights only. Export a SavedModel from it."
    return f"Give {listed(formats)}."


def _check_variables(path: str) -> None:
    if os.path.getsize(path):  # A shard with no tensor in it is empty by right.
        head_of(path)
    if path.endswith(".index"):
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - len(_INDEX_FOOTER)))
            if file.read() != _INDEX_FOOTER:
                raise truncated(path)


def _serving_tags(graph: str) -> Optional[List[str]]:
    """Loading must name the tags when the file holds several graphs, as Estimators' do."""
    with open(graph, "rb") as file:
        try:
            tag_sets = [
                [
                    wire.text(file, tag)
                    for info in wire.children(file, field, _META_INFO)
                    for tag in wire.children(file, info, _TAG)
                ]
                for field in wire.fields(file, 0, os.path.getsize(graph))
                if (field.number, field.kind) == (_META_GRAPH, wire.BYTES)
            ]
        except wire.Malformed as error:
            raise truncated(graph) from error
    if not tag_sets:
        raise InputError(
            f"{graph} holds no SavedModel. If it is a frozen graph, give it another name."
        )
    return min(tag_sets, key=lambda tags: ("serve" not in tags, len(tags))) or None

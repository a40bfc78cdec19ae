"""The inputs for a model's calls: the user's own, or generated."""

from typing import Any, Dict, List, NamedTuple, Optional, Union

from ..runtimes.base import Arrays, Spec
from .arrays import ArrayFeeds, bytes_in
from .frames import Ask, FrameFeeds
from .generated import generate
from .recorded import RecordedFeeds
from .shapes import Shapes

Source = Union[ArrayFeeds, FrameFeeds, RecordedFeeds]


class Feeds(NamedTuple):
    cycle: List[Arrays]
    facts: Dict[str, Any]
    source: Optional[Source]  # Of all the user's inputs.

    def spare_mib(self) -> float:
        """What all but the first take. A program would hold only the one at hand."""
        first, *others = self.cycle
        own = ({n: a for n, a in feed.items() if a is not first[n]} for feed in others)
        return sum(map(bytes_in, own)) / 2**20


def build_feeds(
    specs: List[Spec], request: Dict[str, Any], ask: Ask, usual: Optional[Dict[str, Any]] = None
) -> Feeds:
    """`request` has the keys that measure/requests.py gives it; `usual`, those of a model's."""
    usual = usual or {}
    shapes = Shapes(specs, request["shapes"], request["batch"], usual.get("shapes"))
    source: Optional[Source] = None
    if request.get("recorded"):
        source = RecordedFeeds(request["recorded"])
    elif request.get("arrays"):
        source = ArrayFeeds(request["arrays"], shapes)
    elif request.get("frames"):
        if usual.get("pixel_range") and not request["has_pixel_range"]:
            request = {**request, "pixel_range": usual["pixel_range"]}
        source = FrameFeeds(request, shapes, ask)
    given = source.first(request["most"]) if source else [{}]
    generated = {
        spec.name: generate(spec, shapes.resolve(spec))
        for spec in specs
        if spec.name not in given[0]
    }
    cycle = [{**generated, **feed} for feed in given]
    inputs = [
        {
            "name": spec.name,
            "dtype": spec.dtype,
            "shape": list(cycle[0][spec.name].shape),
            "declared": spec.shape,
            "generated": spec.name in generated,
            "guessed": spec.name in shapes.guessed,
        }
        for spec in specs
    ]
    facts = {"inputs": inputs, "batch": shapes.batch_of(cycle[0])}
    if source:
        facts["samples"] = {"used": len(cycle), "available": source.count}
    return Feeds(cycle, facts, source)

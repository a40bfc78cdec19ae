"""Finds the plain networks in a graph from its ops and edges alone, in any format's op names."""

import collections
import re
from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Sequence, Set, TypeVar

Key = TypeVar("Key")
PARTS = ("pre", "network", "post")


def _kind(pattern: str) -> Callable[[str], bool]:
    compiled = re.compile(pattern)
    return lambda op: bool(compiled.fullmatch(op.lower().replace("_", "")))


is_weighted = _kind(r".*(conv(?!ert)|matmul|gemm|fullyconnected|einsum|lstm|gru|trtengine).*")
is_suppression = _kind(r".*(nonmaxsuppression|detectionpostprocess|nms).*")
# Their results depend on the data in a way that the fast runtimes cannot follow.
_is_selection = _kind(r"topk.*|nonzero|cropandresize|roialign|unique|choice")
_PASSING = (
    r"placeholder|arg|retval|identityn?|.*partitionedcall|(host)?(send|recv)|(de)?quantize(linear)?"
)
_LAYOUT = rf"{_PASSING}|reshape|flatten|(un)?squeeze|expanddims|.*pool(2d)?"
_is_passing, _is_loop = _kind(_PASSING), _kind("(stateless)?while|loop(cond)?")
_is_top_k, _is_gather = _kind("topk.*"), _kind("gather.*")
_is_on_frames = _kind("resize.*|decode(image|jpeg|png)")
_leads_in = _kind(rf"{_LAYOUT}|pad|spacetobatchnd|transpose")
_ends_a_layer = _kind(
    rf"{_PASSING}|.*(batchnorm|relu).*|(bias)?add(v2)?|mul|clip|tanh|batchtospacend|transpose"
)
_ends_a_head = _kind(rf"{_LAYOUT}|concat.*|sigmoid|logistic|softmax")


class Node(NamedTuple):
    op: str
    sources: Sequence[Any]  # Their keys in the graph.


def node_name(reference: str) -> str:
    """Of a TensorFlow node's input, such as "^a" or "a:1"."""
    return reference.lstrip("^").split(":")[0]


def reached(starts: Iterable[Key], neighbours: Callable[[Key], Iterable[Key]]) -> Set[Key]:
    """With the starts."""
    found = set(starts)
    waiting = list(found)
    for key in waiting:
        fresh = set(neighbours(key)) - found
        found |= fresh
        waiting += fresh
    return found


def in_order(ends: Iterable[Key], sources: Callable[[Key], Iterable[Key]]) -> List[Key]:
    """The ends and all that they need, each after its sources. It copes with any depth."""
    ordered, seen = [], set()
    waiting = [(key, False) for key in reversed(list(ends))]
    while waiting:
        key, is_ready = waiting.pop()
        if is_ready:
            ordered.append(key)
        elif key not in seen:
            seen.add(key)
            waiting += [(key, True), *((each, False) for each in reversed(list(sources(key))))]
    return ordered


class Structure:
    """Only of the nodes that depend on an input. The rest are constants."""

    def __init__(self, graph: Dict[Any, Node], inputs: Iterable[Any]) -> None:
        self._graph = graph
        self._users: Dict[Any, List[Any]] = collections.defaultdict(list)
        for key, node in graph.items():
            for source in node.sources:
                self._users[source].append(key)
        self.live = self.after(inputs)

    def after(self, keys: Iterable[Any]) -> Set[Any]:
        return reached(keys, self._users.__getitem__)

    def before(self, keys: Iterable[Any]) -> Set[Any]:
        return reached(keys, self._sources)

    def networks(self) -> List[Set[Any]]:
        """In the order that they run. A selection between weighted ops starts another."""
        left, found = self._having(self.live, is_weighted), []
        while left:
            following = self.after(left)
            cuts = self._having(following, lambda op: is_suppression(op) or _is_selection(op))
            first = left - self.after(cuts) or left
            found.append(self._with_ends(self.after(first) & self.before(first)))
            left -= found[-1]
        return found

    def parts(self) -> Dict[Any, str]:
        """One of PARTS for each node; nothing if there is no network."""
        network: Set[Any] = set().union(*self.networks())
        early = self.before(network) - self.after(network)
        return {
            key: "network" if key in network else "pre" if key in early else "post"
            for key in (self.live if network else ())
        }

    def _sources(self, key: Any) -> List[Any]:
        return [source for source in self._graph[key].sources if source in self.live]

    def _having(self, keys: Iterable[Any], is_kind: Callable[[str], bool]) -> Set[Any]:
        return {key for key in keys if is_kind(self._graph[key].op)}

    def _with_ends(self, core: Set[Any]) -> Set[Any]:
        """With the padding before it, and the last layers' biases, reshapes and activations."""

        network, waiting = set(core), list(core)
        for key in waiting:
            for source in self._having(self._sources(key), _leads_in) - network:
                if len(self._sources(source)) == 1 and network.issuperset(self._users[source]):
                    network.add(source)
                    waiting.append(source)
        for is_kind in (_ends_a_layer, _ends_a_head):
            waiting = list(network)
            for key in waiting:
                for user in self._having(self._users[key], is_kind) - network:
                    if network.issuperset(self._sources(user)):
                        network.add(user)
                        waiting.append(user)
        return network


def summary(graph: Dict[Any, Node], inputs: Iterable[Any]) -> Dict[str, Any]:
    """The record's `Parts`; nothing if there is no network."""
    structure = Structure(graph, inputs)
    ops: Dict[str, List[str]] = {part: [] for part in PARTS}
    for key, part in structure.parts().items():
        if not _is_passing(graph[key].op):
            ops[part].append(graph[key].op)
    if not ops["network"]:
        return {}
    around = [*ops["pre"], *ops["post"]]
    suppressions, loops = (sum(map(is_kind, around)) for is_kind in (is_suppression, _is_loop))
    # A top-k alone is also how a classifier ends.
    picks_boxes = suppressions or all(any(map(kind, around)) for kind in (_is_top_k, _is_gather))
    return {
        "ops": {part: len(found) for part, found in ops.items()},
        "networks": len(structure.networks()),
        "suppressions": suppressions,
        "loops": loops,
        "is_wrapped": bool(picks_boxes or any(map(_is_on_frames, ops["pre"]))),
    }

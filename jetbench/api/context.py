"""The options that all functions on a model take."""

from typing import Any, Collection, Optional

from jetbench.api.arguments import Path, measurable_root, path_text, require_findings
from jetbench.measure.context import Context
from jetbench.measure.observer import Observer
from jetbench.measure.settings import Settings
from jetbench.stack import find_python


def context_of(
    python: Optional[Path] = None,
    root: Optional[Path] = None,
    silence: Collection[str] = (),
    observer: Optional[Observer] = None,
    input: Optional[Path] = None,
    **settings: Any,
) -> Context:
    require_findings(silence)
    return Context(
        settings=Settings(input=path_text(input), **settings).checked(),
        root=measurable_root(root),
        python=find_python(path_text(python)),
        observer=observer or Observer(),
        silence=silence,
    )

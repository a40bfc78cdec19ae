"""The options that all functions on a model take."""

from typing import Any, Collection, Optional

from jetbench.api.arguments import measurable_root, path_text, require_findings
from jetbench.measure.bench import Bench
from jetbench.measure.observer import Observer
from jetbench.measure.settings import Settings
from jetbench.record.files import Path
from jetbench.stack import find_python


def bench_of(
    python: Optional[Path] = None,
    root: Optional[Path] = None,
    silence: Collection[str] = (),
    observer: Optional[Observer] = None,
    input: Optional[Path] = None,
    **settings: Any,
) -> Bench:
    require_findings(silence)
    return Bench(
        settings=Settings(input=path_text(input), **settings).checked(),
        root=measurable_root(root),
        python=find_python(path_text(python)),
        observer=observer or Observer(),
        silence=silence,
    )

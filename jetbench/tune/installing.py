"""Finds the runtimes of the interpreter under test, and fetches those that --install asks for."""

from typing import Iterable

from jetbench.measure.bench import Bench
from jetbench.models import ModelFile
from jetbench.runtimes.catalogue import RUNTIMES, packages_of, runtime_of
from jetbench.runtimes.fetching import NotFetched
from jetbench.runtimes.installed import Installed, folder_of, install


def find_installed(bench: Bench) -> Installed:
    packages = packages_of(RUNTIMES.values())
    pin_sets = filter(None, (package.pins(bench.stack) for package in packages))
    arguments = {
        "modules": [
            name for each in packages for name in filter(None, [*each.modules, each.companion])
        ],
        "folders": sorted(folder_of(pins, bench.stack) for pins in pin_sets),
        "questions": dict(pair for each in RUNTIMES.values() for pair in each.questions.items()),
    }
    answers = bench.run("looking for runtimes", "find_runtimes", arguments).reports
    return Installed(bench.stack, answers)


def install_missing(bench: Bench, names: Iterable[str], model: ModelFile) -> Installed:
    """A package that cannot be had costs only the candidates that need it."""
    installed, failures = find_installed(bench), {}
    own = runtime_of(model)
    assert own
    is_tensorflows = own.runs_on is None
    usable = [
        each
        for each in dict.fromkeys([own.name, *names])
        if set(RUNTIMES[each].system_modules) <= set(installed.answers)
        and (is_tensorflows or each == own.name or model.format in RUNTIMES[each].converts_from)
    ]
    for package in packages_of(RUNTIMES[name] for name in usable):
        pins = package.pins(bench.stack) if is_tensorflows or not package.needs_tensorflow else []
        if pins and not installed.has(package):
            bench.clock.show(f"installing {' '.join(pins)}")
            try:
                install(pins, bench.stack)
            except NotFetched as why:
                failures[package.title] = str(why)
    return find_installed(bench)._replace(failures=failures)

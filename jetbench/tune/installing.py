"""Finds the runtimes of the interpreter under test, and fetches those that --install asks for."""

from typing import Iterable, List

from jetbench.measure.bench import Bench
from jetbench.runtimes.catalogue import RUNTIMES
from jetbench.runtimes.description import Runtime
from jetbench.runtimes.installed import Installed, Package, folder_of, install


def find_installed(bench: Bench) -> Installed:
    packages = _packages_of(RUNTIMES.values())
    pin_sets = filter(None, (package.pins(bench.stack) for package in packages))
    arguments = {
        "modules": [name for package in packages for name in package.modules],
        "folders": sorted(folder_of(pins, bench.stack) for pins in pin_sets),
        "questions": dict(pair for each in RUNTIMES.values() for pair in each.questions.items()),
    }
    answers = bench.run("looking for runtimes", "find_runtimes", arguments).reports
    return Installed(bench.stack, answers)


def install_missing(bench: Bench, names: Iterable[str]) -> None:
    installed = find_installed(bench)
    wanted = (RUNTIMES[name] for name in names)
    for package in _packages_of(
        r for r in wanted if set(r.system_modules) <= set(installed.answers)
    ):
        pins = package.pins(bench.stack)
        if pins and not installed.has(package):
            bench.clock.show(f"installing {' '.join(pins)}")
            install(pins, bench.stack)


def _packages_of(runtimes: Iterable[Runtime]) -> List[Package]:
    packages = (package for each in runtimes for package in (each.runs_on, *each.converts_with))
    return list(dict.fromkeys(filter(None, packages)))

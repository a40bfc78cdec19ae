import re
import shutil
import subprocess

import pytest

from jetbench import Result
from jetbench.report.formats.prometheus import render_prometheus
from tests.record.made_up import gate, record_with, result_with
from tests.support.cli import CHECKOUT

LABELS = 'board="b1",command="run",model="net",variant="signature",batch="1"'
FIGURES = {
    "latency_p50_ms": 10.0,
    "load_s": 4.0,
    "throughput_per_s": 100.0,
    "peak_rss_mib": 2.0,
    "power_mw": 5000.0,
    "energy_per_call_mj": 50.0,
    "gpu_load_pct": 80.0,
    "max_temp_c": 60.0,
    "gpu_clock_mhz": 921.0,
    "cpu_cores": 1.5,
}
needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")


def nightly(*results):
    return record_with(
        *(results or [result_with(**FIGURES)]),
        command="run",
        board_id="b1",
        verdict="slower",
        gates=[gate("slower"), gate("no-baseline", "ready_s")],
        budgets=[{"model": "net", "metric": "load_s", "met": False}],
    )


def samples(record):
    lines = [line for line in render_prometheus(record).splitlines() if line[0] != "#"]
    found = {series: float(value) for series, value in (line.rsplit(" ", 1) for line in lines)}
    assert len(found) == len(lines)
    return found


def test_figures_are_in_base_units():
    found = samples(nightly())
    expected = {
        "latency_p50_seconds": 0.01,
        "load_seconds": 4,
        "throughput_per_second": 100,
        "peak_rss_bytes": 2**21,
        "power_watts": 5,
        "energy_per_call_joules": 0.05,
        "gpu_load_ratio": 0.8,
        "max_temp_celsius": 60,
        "gpu_clock_hertz": 921e6,
        "cpu_cores": 1.5,
    }
    values = {name: found[f'jetbench_{name}{{{LABELS},device="gpu"}}'] for name in expected}
    assert values == pytest.approx(expected)


def test_regressions_and_broken_budgets_show_and_what_is_unknown_does_not():
    found = samples(nightly())
    assert found[f'jetbench_regressed{{{LABELS},metric="load_s"}}'] == 1
    assert found['jetbench_verdict{board="b1",command="run",verdict="slower"}'] == 1
    assert [value for series, value in found.items() if "budget_met" in series] == [0]
    assert not any("ready_s" in series for series in found)


def test_a_failed_model_has_no_figures():
    found = samples(nightly(Result("net", "signature", batch=1, status="failed", reason="OOM")))
    assert found[f"jetbench_failed{{{LABELS}}}"] == 1
    assert not any("load_seconds" in series for series in found)


@needs_promtool
def test_promtool_accepts_it_whatever_the_names():
    odd = result_with('a"} 1\nup{b="\\\udcff é', **{"Odd name_ms": 1.0})
    text = render_prometheus(nightly(result_with(**FIGURES), result_with(), odd))
    subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)
    assert all(line.startswith(("# ", "jetbench_")) for line in text.splitlines())


@needs_promtool
def test_the_alerts_are_valid_and_use_metrics_that_are_written():
    rules = CHECKOUT / "deploy" / "alerts.yaml"
    subprocess.run(["promtool", "check", "rules", str(rules)], check=True)
    written = {series.partition("{")[0] for series in samples(nightly())}
    assert set() < set(re.findall(r"jetbench_\w+", rules.read_text())) <= written

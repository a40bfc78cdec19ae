import json

import pytest

from jetbench.record import Record
from jetbench.report.sections.power_modes import power_modes_blocks
from jetbench.tune.power_modes import choose_mode
from tests.fix.machine import Jetson

SWEEP = """
from jetbench.api.fixing import tune_power_modes
print(tune_power_modes({model!r}, 10000, runs=1, telemetry="sysfs").to_json())
"""


def rows(*figures):
    return [
        {"id": i, "name": f"M{i}", "status": "ok", "latency_p50_ms": ms, "energy_per_call_mj": mj}
        for i, (ms, mj) in enumerate(figures)
    ]


@pytest.mark.parametrize("limit, chosen", [(None, 1), (20, 1), (19, 2), (5, None)])
def test_the_most_frugal_mode_within_the_limit_is_chosen(limit, chosen):
    choice = choose_mode(rows((40, 200), (20, 150), (10, 180)), limit)
    assert (choice and choice["id"]) == chosen


def test_without_a_power_sensor_the_report_does_not_claim_frugality():
    modes = rows((40, None), (20, None), (10, None))
    choice = choose_mode(modes, 25)
    details = {"power_modes": [{**mode, "chosen": mode is choice} for mode in modes]}
    answer = power_modes_blocks(Record("tune", details=details))[0].text
    assert answer.startswith("M1 has the lowest clocks") and "could not be measured" in answer


@pytest.mark.once
def test_each_reachable_mode_is_measured_and_the_board_comes_back(tmp_path, models):
    xavier = Jetson(tmp_path, "agx-xavier", mode=7, pinned=True)
    before = xavier.state()
    done = xavier.python(SWEEP.format(model=str(models / "cnn")))
    assert done.stdout, done.stderr
    record = json.loads(done.stdout)
    skipped, *measured = record["power_modes"]
    assert (skipped["id"], skipped["reason"]) == (1, "it needs a reboot")
    assert [(mode["id"], mode["status"]) for mode in measured] == [(7, "ok"), (0, "ok")]
    frugal = min(measured, key=lambda mode: mode["energy_per_call_mj"])
    assert [mode for mode in measured if mode["chosen"]] == [frugal]
    assert record["results"][0]["power_mode"]["id"] == frugal["id"]
    assert "nvpmodel -m 0" in xavier.calls() and xavier.state() == before

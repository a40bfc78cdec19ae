import json
import subprocess
import sys

import jsonschema
import pytest

from jetbench.record.metrics import METRICS
from jetbench.record.reading import record_from_dict
from jetbench.report.document import document
from tests.support.cli import CHECKOUT
from tests.support.schema import SCHEMA_FILE, faults_in

RELEASED = sorted((CHECKOUT / "tests/released/format-1").glob("*/record.json")) + sorted(
    (CHECKOUT / "tests/released/format-1/records").glob("*.json")
)


def saved(path):
    return json.loads(path.read_text(encoding="utf-8"))


def test_the_schema_is_valid_and_current(tmp_path):
    jsonschema.Draft7Validator.check_schema(saved(SCHEMA_FILE))
    script = CHECKOUT / "scripts" / "write-record-schema"
    subprocess.run([sys.executable, str(script), str(tmp_path / "fresh")], check=True)
    assert saved(tmp_path / "fresh") == saved(SCHEMA_FILE), "run scripts/write-record-schema"


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.name)
def test_a_real_record_fits_the_schema_and_the_table_of_metrics(path):
    record = saved(path)
    assert faults_in(record) == []
    assert {name for result in record["results"] for name in result["metrics"]} <= set(METRICS)


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.name)
def test_the_report_does_not_depend_on_the_commands_name(path):
    renamed = record_from_dict({**saved(path), "command": "other"})
    assert document(renamed) == document(record_from_dict(saved(path)))


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record["board"].update(l4x="32.6.1"),
        lambda record: record["stack"]["python"].update(version=3.6),
        lambda record: record["results"][0].pop("status"),
        lambda record: record["results"][0]["trials"][0].update(load_s="4"),
    ],
)
def test_a_wrong_record_does_not_fit(change):
    record = saved(next(path for path in RELEASED if path.name == "load-time.json"))
    change(record)
    assert len(faults_in(record)) == 1

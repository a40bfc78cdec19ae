import csv
import textwrap

import pytest

from jetbench.logs import log_results, read_log
from tests.logs.judging import explained, ids

RESHAPES = {
    "as-is": lambda line: line,
    "quoted": lambda line: f"> {line}\r",
    "journal": lambda line: f"Mar 05 10:11:12 jetson python3[812]: {line}",
    "wrapped-at-80": lambda line: "\n".join(line[at : at + 80] for at in range(0, len(line), 80)),
    "wrapped-at-words": lambda line: textwrap.fill(line, 100),
}


@pytest.mark.parametrize("reshape", sorted(RESHAPES))
def test_real_logs_give_their_labelled_causes_and_none_that_they_must_not(field_data, reshape):
    with open(str(field_data / "logs" / "EXPECTED.tsv"), encoding="utf-8") as table:
        labels = list(csv.DictReader(table, delimiter="\t"))
    wrong = {}
    for label in labels:
        lines = (field_data / "logs" / label["file"]).read_text("utf-8").splitlines()
        record = explained("\n".join(map(RESHAPES[reshape], lines)))
        found = set(ids(record))
        errors = set(label["shows"].split(",")) - {"-"} - found
        errors |= set(label["must_not_report"].split(",")) & found
        if label["verdict"] != "problem":
            errors |= {f.id for f in record.findings if f.severity in ("error", "warning")}
        if errors:
            wrong[label["file"]] = errors
    assert labels and wrong == {}


def test_every_line_of_every_real_tegrastats_capture_is_a_sample(field_data):
    captures = sorted((field_data / "captures" / "tegrastats").iterdir())
    assert captures
    for capture in captures:
        (result,) = log_results(read_log(str(capture)), capture.name)
        assert result.details["samples"] == len(capture.read_text().splitlines()), capture.name
        assert 20 < result.value("max_temp_c") < 70, capture.name
        assert set(ids(explained(capture.read_text()))) <= {"noise-misc", "clocks-not-pinned"}

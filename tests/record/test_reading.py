import json

import pytest

from jetbench import InputError
from jetbench.record.reading import RECORD_FILE, read_record, record_from_dict
from tests.record.made_up import record_with
from tests.support.cli import record_of


def test_a_real_record_survives_the_round_trip():
    saved, _ = record_of("doctor", "--quick")
    assert record_from_dict(saved).to_dict() == saved


def test_a_record_keeps_its_results_its_time_and_the_version_that_wrote_it():
    saved = {
        **record_with(image="a").to_dict(),
        "jetbench": "0.0.1",
        "started": "2020-01-02T03:04:05Z",
    }
    assert record_from_dict(saved).to_dict() == saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_record_reads_the_same_as_windows_saves_it(tmp_path, encoding):
    record = record_with()
    (tmp_path / "r.json").write_bytes(record.to_json().replace("\n", "\r\n").encode(encoding))
    assert read_record(tmp_path / "r.json").to_dict() == record.to_dict()


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: "", "cut short or not JSON"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: '{"name": "package"}', "not a jetbench record"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2.*Update jetbench"),
        (lambda text: text.replace("10.0,", "NaN,"), "not finite"),
        (lambda text: text.replace("10.0,", "1e999,"), "not finite"),
        (lambda text: text.replace('"batch": 1', '"batch": ' + "9" * 99), "digits"),
        (lambda text: text.replace('"batch": 1', '"batch": "1"'), r"results\[0\].batch"),
        (lambda text: text.replace('"ok"', '"fine"'), "none of failed, ok, skipped"),
        (lambda text: text.replace('"value"', '"mean"'), "has no 'value'"),
        (lambda text: text.replace('"started": "', '"started": "at '), "started"),
        (lambda text: text + " " * RECORD_FILE.most_mib * 2**20, "too large"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, change, message):
    (tmp_path / "r.json").write_text(change(json.dumps(record_with().to_dict())))
    with pytest.raises(InputError, match=message):
        read_record(tmp_path / "r.json")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "absent.json", tmp_path):
        with pytest.raises(InputError, match=f"Cannot read '{path}'"):
            read_record(path)

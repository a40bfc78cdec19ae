import copy
import random

import pytest

from jetbench.errors import InputError
from jetbench.record import Finding, Record
from jetbench.record.reading import record_from_dict
from jetbench.report.html import render_html
from tests.report.html.records import Page, infer_record, text_of

LIMIT = 2_000_000
MARKUP = '</svg></title><script>alert(1)</script><img src=x> " onload="x\' {{ 7*7 }} &amp;'


def size(page):
    return len(page.source.encode(errors="backslashreplace"))


def test_the_verdict_comes_first_then_the_findings_then_the_evidence():
    page = Page(infer_record())
    assert page.texts("h1") == ["detector.h5 on Jetson Nano"]
    assert page.texts("section")[0].startswith("detector.h5 takes 4.00 ms a call on the GPU")
    headings = [heading.split(" (")[0] for heading in page.texts("h2")]
    assert headings[:4] == ["Findings", "Calls", "Ops", "Start-up"]
    assert headings[-2:] == ["Machine", "Could not check"]


def test_a_finding_shows_its_cost_and_code_that_keeps_its_lines():
    page = Page(infer_record())
    first, second = (div for div in page.root.iter("div") if "finding" in div.get("class"))
    assert "costs 36.0 s in a start and 1000 calls or frames" in text_of(first)
    assert "costs" not in text_of(second)
    assert first.findall("pre/code")[-1].text == "first A log line.\n  second"


def test_a_figure_that_a_bar_gives_is_not_repeated_in_a_table():
    page = Page(infer_record())
    assert page.text.count("40.0 ms 36.0 to 44.0") == 1
    assert "protobuf parsing" not in " ".join(page.texts("td"))
    assert "start to first result" in page.texts("td")


def test_the_page_has_no_script_and_names_no_address():
    page = Page(infer_record(), infer_record())
    assert "//" not in page.source and "url(" not in page.source
    assert not page.texts("script")
    assert [link.get("href") for link in page.root.iter("a")] == ["#record-1", "#record-2"]


def test_names_and_log_lines_stay_text():
    def shape(page):
        return [(node.tag, sorted(node.attrib)) for node in page.root.iter()]

    odd = Page(*[infer_record(MARKUP, MARKUP, MARKUP, MARKUP)] * 2)
    assert shape(odd) == shape(Page(*[infer_record()] * 2))
    assert f"{MARKUP} (TopKV2, CPU)" in odd.bars("Costliest nodes")
    assert MARKUP in odd.texts("code")


def test_characters_that_act_on_the_text_around_them_are_spelled_out():
    page = Page(infer_record(model="a\u202eb\x00", node="n\x1b[2J", line="caf\xe9 \u6a21\u578b"))
    assert not set("\u202e\x00\x1b") & set(page.source)
    assert page.texts("h1") == ["a\\u202eb\\x00 on Jetson Nano"]
    assert "caf\xe9 \u6a21\u578b" in page.texts("code")


def test_several_records_are_put_side_by_side():
    fast = infer_record(board="Jetson AGX Orin")
    fast.results[0].metrics["latency_p50_ms"] = fast.results[0].metrics["first_call_s"]
    page = Page(infer_record(), fast)
    bars = page.bars("Median latency")
    assert bars["1. Jetson Nano"][1] / bars["2. Jetson AGX Orin"][1] == pytest.approx(4, 0.01)
    assert len(page.texts("article")) == 2


def test_a_day_of_samples_is_thinned_and_says_so():
    record = infer_record()
    record.results[0].details["timeline"] = [{"t_s": t, "power_mw": t % 97} for t in range(86400)]
    page = Page(record)
    assert size(page) < 100_000
    assert "Thinned from 86,400 points" in page.text
    assert "20 h" in page.texts("text")


def test_endless_text_is_cut_and_the_first_finding_kept():
    record = infer_record(model="<" * 10**6, line="\udcff" * 10**6)
    record.findings += [Finding("more", "info", "More", "&" * 20000, "&" * 20000)] * 1000
    page = Page(record)
    assert size(page) < LIMIT
    assert "Slow calls" in page.texts("h3")
    assert "characters cut]" in page.text and "Left out to keep the page small" in page.text


def test_a_large_fleet_of_records_fits_and_says_what_is_left_out():
    page = Page(*[infer_record(line="<" * 9000, board=f"board {n}") for n in range(3000)])
    assert size(page) < LIMIT
    assert f"only the first {len(page.texts('article'))} of 3000 records" in page.text


def test_an_odd_detail_costs_only_its_chart():
    record = infer_record()
    record.results[0].details["latency_quantiles_ms"] = [1, 2]
    page = Page(record)
    assert "2 quantiles of latency, not 101" in page.text
    assert page.panel("Latency over time") is not None


def test_a_record_with_half_a_section_is_refused_by_number():
    with pytest.raises(InputError, match=r"Record 2 \(inspect.*'format'"):
        render_html([infer_record(), Record("inspect", details={"model": {}})])


def test_an_odd_record_is_refused_among_others_too():
    odd = infer_record()
    odd.results[0].details["power_mode"] = "MAXN"
    with pytest.raises(InputError, match="One of the records cannot be shown"):
        render_html([infer_record(), odd])


def test_no_records_are_refused():
    with pytest.raises(InputError, match="at least one record"):
        render_html([])


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))[:2]
    for key in keys:
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


def test_any_spoiled_detail_gives_a_page_or_a_clear_error():
    chooser, whole, pages = random.Random(8), infer_record().to_dict(), 0
    for _ in range(60):
        saved = copy.deepcopy(whole)
        holder, key = chooser.choice(list(places(saved)))
        holder[key] = chooser.choice([None, "x", [], {}, [[]], 0, -1, 1e308, 1e-320, True])
        try:
            page = Page(record_from_dict(saved))
        except InputError:
            continue
        pages += 1
        assert size(page) < LIMIT
    assert pages > 20

import base64
import shutil

import pytest

from jetbench.api.reporting import write_report
from tests.report.html.browser import open_browser
from tests.report.html.records import infer_record
from tests.report.html.test_page import MARKUP
from tests.support.boards import make_board
from tests.support.cli import jetbench

pytestmark = [pytest.mark.once, pytest.mark.xdist_group("browser")]

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SMALLEST_CHART_TEXT = """Math.min(...[...document.querySelectorAll('svg text')].map(
    text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with open_browser(program, tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture(scope="module")
def real_page(browser, models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    board, page = make_board(folder), folder / "page.html"
    board.set_gpu_load(40)
    board.set_throttling(1)
    options = ["--runs", 1, "--duration", 2, "--telemetry", "sysfs", "--root", board.path]
    done = jetbench("infer", models / "cnn.h5", *options, "--html", page)
    assert page.exists(), done.stderr
    return page


def test_a_real_run_shows_every_chart_and_loads_nothing_else(browser, real_page):
    browser.show(real_page, 1200)
    text = browser.value("document.body.innerText")
    for expected in (
        "predict-in-loop",
        "Share of calls",
        "Latency over time",
        "by way of calling",
        "Costliest nodes",
        "Phases of start-up",
        "GPU load (%)",
        "The board throttled for",
    ):
        assert expected in text
    assert "A chart is missing" not in text
    requests = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert requests == [real_page.as_uri()]
    assert browser.seen("Log.entryAdded") == []  # Such as a refused style or a malformed path.


@pytest.mark.parametrize("width", [360, 600, 1200])
def test_it_fits_the_screen_and_its_charts_can_be_read(browser, real_page, width):
    browser.show(real_page, width)
    assert browser.value(OVERFLOW) == 0
    assert 9 <= browser.value(SMALLEST_CHART_TEXT) <= 16


def test_it_prints_on_a_few_sheets(browser, real_page):
    browser.show(real_page, 1200)
    pdf = base64.b64decode(browser.call("Page.printToPDF")["data"])
    assert 2 <= pdf.count(b"/Type /Page\n") <= 9


def test_long_names_full_of_markup_stay_text_and_fit_a_phone(browser, tmp_path):
    name = MARKUP + "W" * 300
    write_report([infer_record(name, name, name, name)] * 2, tmp_path / "page.html")
    browser.show(tmp_path / "page.html", 360)
    assert browser.value("document.querySelectorAll('script, img, [onload]').length") == 0
    assert name in browser.value("document.body.innerText")
    assert browser.value(OVERFLOW) == 0

"""Made-up records with every detail that a chart reads, and a reader of the page."""

import html.parser
from xml.etree import ElementTree

from jetbench.record import Finding, Metric, Record, Result, Unchecked
from jetbench.report.html import render_html

PHASES = {"import": [1, 5], "load": [5, 7], "first_call": [7, 8], "calls": [10, 20]}


def metrics(**values):
    return {name: Metric(value, value * 0.9, value * 1.1) for name, value in values.items()}


def infer_record(model="detector.h5", node="conv/Relu", line="A log line.", board="Jetson Nano"):
    details = {
        "runs": 3,
        "calls_per_process": 2000,
        "inputs": [{"name": node, "dtype": "float32", "shape": [1, 8]}],
        "latency_quantiles_ms": [4.0] * 75 + [6.0] * 25 + [90.0],
        "warm_up_ms": [400.0, 9.0, 5.0],
        "over_time": [{"t_s": t, "latency_p50_ms": 4 + t / 9, "rss_mib": 300} for t in range(10)],
        "timeline": [
            {
                "t_s": t + 0.5,
                "gpu_load_pct": 4 * t,
                "power_mw": 5000,
                "max_temp_c": 50 + t,
                "throttled": t >= 10,
            }
            for t in range(20)
        ],
        "phase_times": dict(PHASES),
        "events": [{"throttling": {"devices": ["cpu-balanced"], "seconds": 3.5}}],
        "trace": {
            "ops": [
                {"op": "Conv2D", "device": "gpu", "count": 2, "ms": 1.0},
                {"op": "TopKV2", "device": "cpu", "count": 1, "ms": 3.0},
            ],
            "nodes": [{"node": node, "op": "TopKV2", "device": "cpu", "ms": 3.0}],
        },
    }
    figures = metrics(import_s=4, load_s=2, first_call_s=1, ready_s=8, load_parse_s=1.5)
    figures.update(metrics(latency_p50_ms=4, throughput_per_s=240))
    where = {"device": "gpu", "batch": 1}
    record = Record(
        "infer",
        board={"is_jetson": True, "name": board},
        results=[
            Result(model, "tf.function", metrics=figures, details=details, **where),
            Result(model, "predict", metrics=metrics(latency_p50_ms=40), **where),
        ],
        details={"method": {"cold": False}},
    )
    fix = f"Run:\n    first {line}\n      second"
    record.findings = [
        Finding("predict-in-loop", "warning", "Slow calls", f"Seen:\n    {line}", fix, 36.0),
        Finding("slow-import", "info", "Slow import", "It took 4 s.", "Keep it running."),
    ]
    record.unchecked = [Unchecked("placement", line)]
    return record


class Page(html.parser.HTMLParser):
    """Builds a tree, and fails on a tag that is closed out of turn."""

    def __init__(self, *records):
        super().__init__()
        self.source = render_html(records)
        self._builder = ElementTree.TreeBuilder()
        self.feed(self.source.strip().partition("\n")[2])
        self.root = self._builder.close()
        self.text = text_of(self.root.find("body"))

    def handle_starttag(self, tag, attributes):
        self._builder.start(tag, dict(attributes))
        if tag == "meta":
            self._builder.end(tag)

    def handle_endtag(self, tag):
        assert self._builder.end(tag).tag == tag

    def handle_data(self, data):
        self._builder.data(data)

    def texts(self, tag):
        return [text_of(node) for node in self.root.iter(tag)]

    def panel(self, title):
        panels = self.root.findall(".//div[@class='panel']")
        return next(panel for panel in panels if panel.find("h3").text.startswith(title))

    def bars(self, title):
        """Each label, with where its bar starts and ends in percent, and its tone."""
        cells = list(self.panel(title).find("div"))
        spans = {}
        for label, svg in zip(cells[::3], cells[1::3]):
            start, width = (float(svg[0].get(name).rstrip("%")) for name in ("x", "width"))
            spans[label.text] = (round(start, 1), round(start + width, 1), svg.get("class"))
        return spans


def text_of(node):
    return " ".join("".join(node.itertext()).split())

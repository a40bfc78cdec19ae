from jetbench.record import Finding
from jetbench.report.blocks import Heading, Table, Text
from jetbench.report.formats.markdown import render_markdown
from jetbench.report.formats.terminal import render_terminal

HOSTILE = "\x1b]0;title\x07<img src=x>|[a](b)\r"


def test_prose_and_tables_fit_80_columns_while_code_stays_whole():
    command = "pip install " + "x" * 100
    blocks = [Text(f"{'word ' * 50}\n    {command}"), Table([], [["name", "word " * 50]])]
    lines = render_terminal(blocks).splitlines()
    assert [line for line in lines if len(line) > 80] == [f"    {command}"]


def test_a_number_stays_with_its_unit():
    assert render_terminal([Text("x" * 75 + " 0.20 s.")]).splitlines()[1] == "0.20 s."


def test_names_stay_text_in_the_terminal_and_in_markdown():
    blocks = [
        Heading(HOSTILE),
        Table(["a", "b"], [[HOSTILE, HOSTILE]]),
        Finding("retracing", "info", "Title", HOSTILE, "    ```\n    <b>"),
    ]
    terminal, markdown = render_terminal(blocks), render_markdown(HOSTILE, blocks)
    assert not set("\x1b\x07\r") & set(terminal + markdown)
    assert markdown.count(r"\<img src=x\>\|\[a\](b)") == 5
    assert "````\n```\n<b>\n````" in markdown

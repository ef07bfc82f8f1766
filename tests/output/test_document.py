"""The report writer, read back with an HTML parser and the csv module."""

import base64
import csv
import os
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from threadpoolctl import threadpool_info

from webssl import __version__
from webssl.errors import OutputError
from webssl.experiments.parallel import run_jobs
from webssl.output.document import Bold, Document

HOSTILE = '"><script>alert(1)</script> | [a](http://example.com) $x^{$ 課程'


def document(text):
    figure = Figure()
    figure.subplots().bar([text], [1])
    report = Document(text, seed=7)
    report.heading(text)
    report.paragraph(f"{text} `{text}`")
    report.bullets([text])
    report.table([text, "Error"], [[Bold(text), 0.25], [text, None]])
    report.figure(figure, "bars", text)
    return report


def test_text_stays_text_in_the_page_and_its_figures():
    page = BeautifulSoup(document(HOSTILE).html(), "html5lib")
    assert not page.select("script, link, a[href^=http]")
    assert {page.select_one(tag).text for tag in ("title", "h1", "h2", "code", "li", "th", "b", "figcaption")} == {
        HOSTILE
    }
    assert [cell.text for cell in page.select("td.number")] == ["0.250", ""]
    picture = base64.b64decode(page.img["src"].removeprefix("data:image/svg+xml;base64,"))
    assert HOSTILE in ElementTree.fromstring(picture).itertext()
    assert f"Seed 7. Made with webssl {__version__}," in page.footer.text


def test_control_codes_reach_no_file(tmp_path):
    document("a\x1b[2J\x00b").write(tmp_path, "errors", [{"name": "=a\x1b", "error": -0.5}])
    assert not [path for path in tmp_path.iterdir() if {0, 27} & set(path.read_bytes())]
    assert (tmp_path / "errors.csv").read_text("utf-8") == "name,error\n'=a\ufffd,-0.5\n"


def test_text_stays_text_in_markdown():
    report = Document("Title")
    report.table(["Page"], [["a | <b>\n[c](d)"]])
    assert r"| a \| &lt;b&gt; \[c\](d) |" in report.markdown().splitlines()


def test_a_report_is_the_same_files_every_time(tmp_path):
    for name in "ab":
        document("Errors").write(tmp_path / name / "new", "errors", [{"name": "x, y", "error": 0.5}])
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name / "new").iterdir()} for name in "ab")
    assert first == second
    assert set(first) == {"errors.html", "errors.md", "errors.csv", "bars.svg"}
    assert list(csv.DictReader(first["errors.csv"].decode().splitlines())) == [{"name": "x, y", "error": "0.5"}]


def test_the_page_alone(tmp_path):
    document("Errors").write_html(tmp_path / "page.html")
    assert os.listdir(tmp_path) == ["page.html"]


def test_a_file_in_the_folders_place_is_refused(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(OutputError, match="taken: cannot be made a folder"):
        Document("Errors").write(tmp_path / "taken", "errors")


def square_and_threads(number):
    return number**2, max(pool["num_threads"] for pool in threadpool_info())


@pytest.mark.parametrize("jobs", [1, 2])
def test_jobs_keep_their_order_and_use_one_thread(jobs):
    steps = []
    assert run_jobs(square_and_threads, range(9), jobs, steps.append) == [(n * n, 1) for n in range(9)]
    assert steps == [1] * 9

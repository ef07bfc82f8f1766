"""No command writes over what it reads or over labels, and each writes over its own earlier result."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest

from tests.crawls import html, write
from webssl import PageClassifier, SkipLog, read_pages
from webssl.cli.app import app
from webssl.cli.overwriting import protect_pages
from webssl.errors import OutputError
from webssl.output.files import whole_file
from webssl.output.tables import TABLE_ENDINGS, write_table

LINES = b"".join(
    json.dumps({"url": f"http://a.example/{name}", "html": f"<title>{name}</title>{name}"}).encode() + b"\n"
    for name in ("one", "two")
)
LABELS = b"url,label\nhttp://a.example/one,course\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory, sample, few_labels):
    path = tmp_path_factory.mktemp("model") / "model.webssl"
    PageClassifier().fit(sample.pages, few_labels).save(path)
    return path


@pytest.fixture
def run(tmp_path, model, monkeypatch):
    """Run a command in this process, which is quicker, in a folder with a model and a crawl."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(model, "m.webssl")
    write(tmp_path, {"crawl/a.jsonl": LINES, "crawl/b.html": html("B")})
    return lambda command: app([*command.split(), "--jobs", "1"], standalone_mode=False)


def refused(run, command, cause):
    path = Path(command.split()[-1])
    before = path.read_bytes()
    with pytest.raises(OutputError, match=cause):
        run(command)
    assert path.read_bytes() == before


def lose_receipts(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("WEBSSL_CACHE", str(tmp_path_factory.mktemp("elsewhere")))


@pytest.mark.parametrize(
    "command",
    [
        "predict m.webssl crawl -o crawl/a.jsonl",
        "predict m.webssl . -o crawl/../crawl/a.jsonl",
        "pages crawl -o crawl/a.jsonl",
        "pages crawl -o soft.jsonl",
        "pages crawl -o hard.jsonl",
        "pages crawl/a.jsonl -o hard.jsonl",
        "pages links -o crawl/a.jsonl",
        "suggest crawl -o crawl/a.jsonl",
        "explain m.webssl -o model.csv",
        "train crawl --labels labels.csv -o crawl/b.html",
        "train crawl --labels labels.csv -o labels.csv",
        "train --labels classes -o classes/course/c.html",
        "evaluate m.webssl crawl --labels labels.csv -o crawl/b.html",
    ],
)
def test_what_a_command_reads_is_kept(run, tmp_path, command):
    write(tmp_path, {"labels.csv": LABELS, "classes/course/c.html": html("C"), "links/d.html": html("D")})
    os.symlink("crawl/a.jsonl", "soft.jsonl")
    os.symlink("../crawl/a.jsonl", "links/a.jsonl")
    os.symlink("m.webssl", "model.csv")
    os.link("crawl/a.jsonl", "hard.jsonl")
    refused(run, command, "is also an input")


def test_labels_are_not_saved_into_a_table_of_pages(run, tmp_path):
    write(tmp_path, {"crawl/pages.csv": b"url,text\nhttp://a.example/1,Some words\n", "crawl/labels.csv": LABELS})
    protect_pages(Path("crawl/labels.csv"), ["crawl"])
    for source in ("crawl", "crawl/pages.csv"):
        with pytest.raises(OutputError, match="also a source"):
            protect_pages(Path("crawl/pages.csv"), [source])


def test_a_corpus_is_kept(run, tmp_path, monkeypatch):
    write(tmp_path, {"data/webkb-data.gtar.gz": b"corpus"})
    monkeypatch.setitem(sys.modules, "webssl.datasets.fetch", None)  # nothing may be downloaded
    monkeypatch.setenv("WEBSSL_DATA", str(tmp_path / "data"))
    refused(run, "train webkb -o data/webkb-data.gtar.gz", "is also an input")


def test_standard_input_is_kept(webssl, tmp_path):
    write(tmp_path, {"a.jsonl": LINES})
    with open(tmp_path / "a.jsonl") as file:
        assert "is also an input" in webssl("pages", "-", "-o", "a.jsonl", stdin=file, check=False).stderr
    assert webssl("pages", "-", "-o", "a.jsonl", input=LINES.decode(), check=False).returncode == 1
    assert (tmp_path / "a.jsonl").read_bytes() == LINES


@pytest.mark.parametrize(
    "content",
    [
        LABELS,
        gzip.compress(LABELS),
        LABELS.decode().encode("utf-16"),
        b"http://a.example/one;course\n",
        b"file,class\none.html,course\n",
        b"url,label\none.html,course\n,faulty\n",
        b"Adresse;Klasse;Notiz\nhttp://a.example/one;Kurs;alt\n",
        b"url,label,confidence\nhttp://a.example/one,course,high\n",
        b"url,label,confidence\nhttp://a.example/one,course,5\n",
        b"url,label,confidence,my label\nhttp://a.example/one,course,0.5,student\n",
        b"url,label,confidence\r\nhttp://a.example/one,course,0.5\r\nhttp://a.example/two,student,\r\n",
        b'{"url": "http://a.example/one", "label": "course"}\n',
        b"url,score,title,label\nhttp://a.example/one,0.5,One,course\n",
        b"url,label,guess,score,title\nhttp://a.example/one,course,student,0.5,One\n",
    ],
)
def test_labels_that_a_command_was_not_given_are_kept(run, tmp_path, content):
    write(tmp_path, {"mine.csv": content})
    for command in ("predict m.webssl crawl", "train sample"):
        refused(run, f"{command} -o mine.csv", "holds? labels")


@pytest.mark.parametrize("has_receipt", [True, False])
@pytest.mark.parametrize("ending", TABLE_ENDINGS)
def test_suggestions_are_replaced_until_they_are_filled_in(run, monkeypatch, tmp_path_factory, ending, has_receipt):
    command = f"suggest crawl -o next{ending}"
    run(command)
    if not has_receipt:
        lose_receipts(monkeypatch, tmp_path_factory)
    run(command)
    write_table(("url", "label", "title", "guess"), [("http://a.example/one", "course", "", "")], Path(f"next{ending}"))
    if not has_receipt:
        lose_receipts(monkeypatch, tmp_path_factory)
    refused(run, command, "holds labels")


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_another_programs_predictions_are_replaced(run, tmp_path, mark):
    rows = b'url,label,confidence\r\n"http://b.example/1,2",shop,0.5\r\nhttp://b.example/3,blog,1.00001\r\n'
    write(tmp_path, {"out.csv": mark + rows})
    run("predict m.webssl crawl -o out.csv")
    assert "a.example/one" in Path("out.csv").read_text()
    write(tmp_path, {"out.csv": mark + rows})
    refused(run, "predict m.webssl crawl -o out.csv", "holds labels")  # now its receipt tells of a change


def test_corrected_predictions_are_labels(run):
    run("predict m.webssl crawl -o out.csv")
    header, first, *rest = Path("out.csv").read_text().splitlines(keepends=True)
    url, _, confidence = first.split(",")
    Path("out.csv").write_text("".join([header, f"{url},shop,{confidence}", *rest]))
    refused(run, "predict m.webssl crawl -o out.csv", "holds labels")

    run("predict m.webssl crawl -o out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.active["B2"] = "shop"
    book.save("out.xlsx")
    refused(run, "predict m.webssl crawl -o out.xlsx", "holds labels")


@pytest.mark.parametrize("ending", TABLE_ENDINGS)
@pytest.mark.parametrize("command", ["predict m.webssl crawl", "pages crawl", "explain m.webssl"])
def test_a_result_is_replaced_even_without_its_receipt(run, monkeypatch, tmp_path_factory, command, ending):
    output = Path(f"out{ending}")
    run(f"{command} -o {output}")
    for _ in range(2):
        os.utime(output, (0, 0))
        run(f"{command} -o {output}")
        assert output.stat().st_mtime > 0
        lose_receipts(monkeypatch, tmp_path_factory)


@pytest.mark.parametrize(
    "command",
    [
        "pages crawl -o crawl/0.jsonl",
        "pages crawl -o crawl/0.parquet",
        "predict m.webssl crawl -o crawl/0.jsonl",
        "evaluate m.webssl crawl --labels labels.csv -o crawl/0.html",
    ],
)
def test_a_result_in_the_crawls_folder_is_no_part_of_the_crawl(run, tmp_path, monkeypatch, tmp_path_factory, command):
    write(tmp_path, {"labels.csv": LABELS})
    pages = list(read_pages("crawl"))
    for _ in range(2):
        run(command)
        assert list(read_pages("crawl")) == pages
        lose_receipts(monkeypatch, tmp_path_factory)


def test_a_draft_in_the_crawls_folder_is_not_reported(run):
    log = SkipLog()
    with whole_file("crawl/out.csv"):
        assert len(list(read_pages("crawl", log=log))) == 3 and not log.counts


def test_a_subfolder_of_results_can_be_a_source_itself(run, tmp_path):
    write(tmp_path, {"labels.csv": LABELS, "crawl/kept/.keep": b""})
    run("evaluate m.webssl crawl --labels labels.csv -o crawl/kept/report.html")
    assert len(list(read_pages("crawl"))) == len(list(read_pages("."))) == 3
    assert [page.url for page in read_pages("crawl/kept")] == ["crawl/kept/report.html"]


def test_a_result_that_was_added_to_another_crawl_is_a_part_of_it(run):
    run("evaluate m.webssl sample -o crawl/report.html")
    refused(run, "evaluate m.webssl crawl --labels crawl -o crawl/report.html", "is also an input")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_draft_of_a_killed_run_goes_and_that_of_a_live_one_stays(run, tmp_path):
    program = "from webssl.output.files import whole_file\nwith whole_file('out.csv'): input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as writer:
        while not (drafts := list(tmp_path.glob(".*.part"))):
            time.sleep(0.01)
        time.sleep(0.05)
        run("pages crawl -o out.csv")
        assert drafts[0].exists()
        writer.kill()
    run("pages crawl -o out.csv")
    assert not drafts[0].exists()

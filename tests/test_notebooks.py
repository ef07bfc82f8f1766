"""The teaching notebooks, run as a student runs them: top to bottom, in a folder of their own."""

import ast
import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import webssl
from webssl.features.encoder.encoder import find_encoder

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
OWN_CRAWL, KINDS_AND_SUBJECTS = NOTEBOOKS[6:]
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

# Runs before a notebook's own cells. Every download fails at once, and no other host can be looked up or reached.
OFFLINE = """
import sys
from unittest import mock

mock.patch("webssl.datasets.download.Downloader.get", side_effect=ConnectionError("no network")).start()

def stay_at_home(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        assert host == "127.0.0.1", f"the notebook tried to reach {host}"

sys.addaudithook(stay_at_home)
"""


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def run(cells, folder, **variables):
    """Execute the cells in a new kernel that has no corpus but the sample, and return them with their outputs."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("WEBSSL_", "MPLBACKEND"))}
    environment |= {"WEBSSL_CACHE": os.environ["WEBSSL_CACHE"] + "-notebooks", "OMP_NUM_THREADS": "1"}
    environment |= {"HF_HUB_OFFLINE": "1", **variables}
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in [OFFLINE, *(cell.source for cell in cells)]]
    NotebookClient(notebook, timeout=300).execute(cwd=str(folder), env=environment)
    return notebook.cells[1:]


def outputs(cells):
    return [output for cell in cells for output in cell.outputs]


def printed(cells, stream="stdout"):
    return "".join(output.text for output in outputs(cells) if output.get("name") == stream)


def count_pictures(cells):
    return sum("image/png" in output.get("data", {}) for output in outputs(cells))


def test_the_manual_lists_all_eight():
    manual = (Path(__file__).parents[1] / "docs" / "teaching.md").read_text("utf-8")
    assert len(NOTEBOOKS) == 8
    assert re.findall(r"\| `(\w+\.ipynb)`", manual) == [path.name for path in NOTEBOOKS]


@each_notebook
def test_runs_on_the_sample_without_an_encoder(path, tmp_path):
    saved = code_cells(path)
    cells = run(saved, tmp_path, WEBSSL_SAMPLE="1", HF_HUB_CACHE=str(tmp_path / "no encoder"))
    assert printed(cells).startswith("Corpus: sample (a made-up college")
    warned = re.findall(r"Warning: (.*)", printed(cells, "stderr"))
    assert all(each.endswith("Going by the pages' words alone.") for each in warned)
    assert path == OWN_CRAWL or bool(warned) == (path == KINDS_AND_SUBJECTS)
    assert count_pictures(cells) == count_pictures(saved) >= 3
    assert not list(tmp_path.iterdir())
    if path == OWN_CRAWL:
        assert "75 new pages" in printed(cells)


def test_the_encoder_teaches_where_it_is_at_hand(tmp_path):
    find_encoder("auto")  # downloads it, which the notebook may not
    cells = run(code_cells(KINDS_AND_SUBJECTS), tmp_path, WEBSSL_SAMPLE="1")
    assert "It went by: meaning" in printed(cells)
    assert not printed(cells, "stderr")


def test_the_crawl_needs_no_wget(tmp_path):
    hide_wget = nbformat.v4.new_code_cell("import os; os.environ['PATH'] = ''")
    text = printed(run([hide_wget, *code_cells(OWN_CRAWL)], tmp_path, WEBSSL_SAMPLE="1"))
    assert "Wrote crawl.jsonl" in text
    assert "75 new pages" in text


def test_a_failed_download_falls_back_to_the_sample(tmp_path):
    for cell in run([code_cells(path)[0] for path in NOTEBOOKS], tmp_path):
        assert re.match(r"(webkb|wcxb).*cannot be fetched.*no network.*\nCorpus: sample", printed([cell]))


@each_notebook
def test_saved_outputs_are_one_clean_run_on_real_pages(path):
    cells = code_cells(path)
    assert printed(cells).startswith(("Corpus: webkb", "Corpus: wcxb"))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not printed(cells, "stderr")
    assert not any(output.output_type == "error" for output in outputs(cells))
    assert not any("execution" in cell.metadata for cell in cells)  # timestamps, which would change at every refresh
    assert path.stat().st_size < 500_000


@each_notebook
def test_three_solutions_are_folded_away(path):
    cells = nbformat.read(path, as_version=4).cells
    start = next(at for at, cell in enumerate(cells) if "## Solutions" in cell.source) + 1
    texts = [cell.source for cell in cells[start:] if cell.cell_type == "markdown"]
    assert [re.match(r"<details>\n<summary>(.*)</summary>", text)[1] for text in texts] == [
        f"Solution {number}" for number in (1, 2, 3)
    ]
    folded = [cell.metadata.get("jupyter") for cell in cells[start:] if cell.cell_type == "code"]
    assert folded == 3 * [{"source_hidden": True, "outputs_hidden": True}]


@each_notebook
def test_only_the_public_api_is_imported(path):
    nodes = [node for cell in code_cells(path) for node in ast.walk(ast.parse(cell.source))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("webssl")]
    assert {node.module for node in imports} == {"webssl"}
    assert {alias.name for node in imports for alias in node.names} <= set(webssl.__all__)

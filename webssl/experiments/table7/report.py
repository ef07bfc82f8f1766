"""The tri-training paper's Table VII, course pages from 12 labels, beside its own figures."""

from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webssl.experiments.paper import CITATION, COMPARED, PAPER_LEARNERS
from webssl.experiments.parallel import run_jobs
from webssl.experiments.protocol import load_task
from webssl.experiments.table7.claims import add_claims
from webssl.experiments.table7.scores import Runs, Summary, csv_rows, shown, write_runs
from webssl.experiments.table7.trials import DEFAULT_LINE, HYPOTHESIS, SELECTIONS, Line, rows_of, run_trial
from webssl.output.document import COLOURS, Bold, Document
from webssl.output.progress import Advance, no_progress


def run(folder: Path, runs: int = 5, seed: int = 0, jobs: int | None = None, advance: Advance = no_progress) -> Path:
    """Measure the table on the splits of ``runs`` seeds from ``seed`` on, write it, and return its HTML page."""
    trials = product(range(seed, seed + runs), [*SELECTIONS, DEFAULT_LINE.selection])
    by_line = defaultdict(list)
    for errors in run_jobs(partial(run_trial, load_task("webkb-course", jobs)), trials, jobs, advance):
        for line, pair in errors.items():
            by_line[line].append(pair)
    results = {line: np.array(pairs) for line, pairs in by_line.items()}
    page = _document(results, seed).write(folder, "table7", csv_rows(results))
    write_runs(results, seed, folder / "table7-runs.csv")
    return page


def _document(runs: Runs, seed: int) -> Document:
    report = Document("Tri-training on web pages: Table VII", seed)
    report.paragraph(
        f"This repeats section IV of {CITATION}, on the 1,051 pages that "
        "Blum and Mitchell took from Carnegie Mellon's WebKB project. Each run tests on 263 pages. Of the others, 3 "
        f"course pages and 9 other pages keep their label. Runs averaged: {len(runs[DEFAULT_LINE])}; the paper has 5."
    )
    report.paragraph("The paper does not say whose labels chose its 66 page and 5 anchor features, so both are here:")
    report.bullets([f"`{selection}`: chosen by {meaning}." for selection, meaning in SELECTIONS.items()])
    add_claims(report, runs)
    _add_overview(report, runs)
    for selection in SELECTIONS:
        _add_full_table(report, runs, selection)
    return report


def _add_overview(report: Document, runs: Runs) -> None:
    report.heading("Final errors")
    rows = []
    for learner, algorithm in product(PAPER_LEARNERS, COMPARED):
        lines = [Line(selection, algorithm, learner) for selection in SELECTIONS]
        summaries = [Summary.in_paper(lines[0]), *(Summary.of(runs[line]) for line in lines)]
        rows.append([PAPER_LEARNERS[learner], COMPARED[algorithm], *(_cells(each)[1] for each in summaries)])
    initial, final, _ = _cells(Summary.of(runs[DEFAULT_LINE]))
    default = [Bold("webssl's default"), DEFAULT_LINE.algorithm, "", "", Bold(final)]
    report.table(["Learner", "Algorithm", "Paper", *SELECTIONS], [*rows, default])
    report.paragraph(
        "The last line is plain `webssl train` on the same splits and the same 12 labels, with its own features, which "
        f"no label chooses. Before it uses the unlabelled pages its error is {initial}. ± is the deviation of the runs."
    )
    report.figure(_figure(runs), "table7-figure", "Mean test error, from initial (ring) to final (dot).")


def _add_full_table(report: Document, runs: Runs, selection: str) -> None:
    report.heading(f"Table VII: {selection}")
    report.paragraph(f"The features are chosen by {SELECTIONS[selection]}.")
    columns = ["Initial", "Final", "Improvement"]
    for learner, name in PAPER_LEARNERS.items():
        lines = [Line(selection, algorithm, learner, row) for algorithm in COMPARED for row in rows_of(algorithm)]
        report.heading(name, level=3)
        header = ["Algorithm", "Row", *(word for column in columns for word in (column, "Paper"))]
        report.table(header, [_full_row(line, Summary.of(runs[line])) for line in lines])


def _full_row(line: Line, ours: Summary) -> list[str]:
    pairs = zip(_cells(ours), _cells(Summary.in_paper(line)), strict=True)
    cells = [COMPARED[line.algorithm], line.row, *(cell for pair in pairs for cell in pair)]
    return list(map(Bold, cells)) if line.row == HYPOTHESIS else cells


def _cells(summary: Summary) -> tuple[str, str, str]:
    initial = f"{summary.initial:.3f}" + shown(" ± {:.3f}", summary.initial_sd)
    final = f"{summary.final:.3f}" + shown(" ± {:.3f}", summary.final_sd)
    return initial, final, shown("{:.1f}%", summary.improvement)


def _figure(runs: Runs) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(PAPER_LEARNERS), sharex=True, sharey=True)
    for axes, learner in zip(panels, PAPER_LEARNERS, strict=True):
        _draw_learner(axes, runs, learner)
    panels[0].set_yticks(range(len(COMPARED)), COMPARED.values())
    panels[0].invert_yaxis()
    panels[0].set_xlim(left=0)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure


def _draw_learner(axes: Axes, runs: Runs, learner: str) -> None:
    sources = {"paper": [Summary.in_paper(Line("", algorithm, learner)) for algorithm in COMPARED]}
    sources |= {name: [Summary.of(runs[Line(name, each, learner)]) for each in COMPARED] for name in SELECTIONS}
    for place, (name, summaries) in enumerate(sources.items()):
        initial, _, final, _ = np.transpose(summaries)
        heights, colour = np.arange(len(summaries)) + 0.22 * (place - 1), COLOURS[place - 1]
        axes.hlines(heights, initial, final, color=colour)
        axes.plot(initial, heights, "o", color=colour, markerfacecolor="white")
        axes.plot(final, heights, "o", color=colour, label=name)
    axes.axvline(Summary.of(runs[DEFAULT_LINE]).final, color=COLOURS[2], linestyle="--", label="webssl's default")
    axes.set(title=PAPER_LEARNERS[learner], xlabel="test error")
    axes.spines[["top", "right"]].set_visible(False)

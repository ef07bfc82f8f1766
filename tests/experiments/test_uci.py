"""webssl report uci: its protocol, its sums against pandas, and the paper's figures."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from webssl.datasets.uci import read_arff, read_uci
from webssl.errors import SourceError
from webssl.experiments.paper import COMPARED, PAPER_LEARNERS
from webssl.experiments.uci import report as uci
from webssl.experiments.uci import trials as uci_trials
from webssl.experiments.uci.claims import estimates
from webssl.experiments.uci.figures import mean_errors, median_datasets, median_runs
from webssl.experiments.uci.scores import DATASETS, TABLE_NUMBERS, Results, paper_entries, winners
from webssl.experiments.uci.trials import (
    CO_IN_TABLE_1,
    ONE_BOOTSTRAP,
    OUT_OF_BAG,
    Outcome,
    OutOfBag,
    Trial,
    run_trial,
    split,
)
from webssl.learn.base import PseudoLabels

# Table II of the paper: rows, attributes, and the smaller class in percent.
TABLE_2 = {
    "australian": (690, 14, 44.5),
    "bupa": (345, 6, 42.0),
    "colic": (368, 22, 37.0),
    "diabetes": (768, 8, 34.9),
    "german": (1000, 20, 30.0),
    "hypothyroid": (3163, 25, 4.8),
    "ionosphere": (351, 34, 35.9),
    "kr-vs-kp": (3196, 36, 47.8),
    "sick": (3772, 29, 6.1),
    "tic-tac-toe": (958, 9, 34.7),
    "vote": (435, 16, 38.6),
    "wdbc": (569, 30, 37.3),
}
HEADER = "% a comment\n@relation r\n@attribute 'sky now' { 'light rain', sun}\n"
HEADER += "@ATTRIBUTE wind REAL\n@attribute go {y,n}\n@data\n"


def outcome(*curve, test_size=10):
    names = [*COMPARED, OUT_OF_BAG, CO_IN_TABLE_1]
    mistakes = {name: list(curve) for name in names} | {"single": [curve[0]], "ens-all": [1], ONE_BOOTSTRAP: [8]}
    return Outcome(test_size, 30, mistakes, dict.fromkeys(names, 7))


def plan(runs=1, seed=0, datasets=DATASETS, learners=PAPER_LEARNERS, rates=TABLE_NUMBERS):
    return uci.plan(runs, seed, datasets, learners, rates)


def test_the_data_sets_are_those_of_table_2(data):
    tables = {name: read_uci(name) for name in DATASETS}
    assert {
        name: (*t.X.shape, round(100 * np.bincount(t.y).min() / len(t.y), 1)) for name, t in tables.items()
    } == TABLE_2


def test_quotes_and_missing_values(tmp_path):
    (tmp_path / "a.arff").write_text(HEADER + "'light rain', ?, n\n?,2.5,y\nsun,1,y\n", "utf-8-sig", newline="\r\n")
    table = read_arff(tmp_path / "a.arff")
    np.testing.assert_array_equal(table.X, [[0, np.nan], [np.nan, 2.5], [1, 1]])
    assert (table.y.tolist(), table.feature_names) == ([1, 0, 0], ["sky now", "wind"])


@pytest.mark.parametrize("text", ["", "<html>", HEADER, HEADER + "sun,1", HEADER + "fog,1,y", HEADER + "sun,1,?"])
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "a.arff").write_text(text)
    with pytest.raises(SourceError, match=r"a\.arff: cannot be read"):
        read_arff(tmp_path / "a.arff")


def test_splits_are_stratified_and_keep_one_test_set():
    y = np.repeat([0, 1], [900, 100])
    first, second = (split(y, Trial("sick", 80, "tree", run, 0)) for run in (0, 1))
    assert [np.bincount(y[part]).tolist() for part in first] == [[135, 15], [540, 60], [225, 25]]
    assert sorted(np.concatenate(first)) == list(range(1000))
    assert set(first[2]) == set(second[2])
    assert set(first[0]) != set(second[0])


def test_only_ens_all_sees_the_hidden_labels(data, monkeypatch):
    table, trial = read_uci("vote"), Trial("vote", 80, "tree", 0, 0)
    parts, honest = split(table.y, trial), run_trial(table, trial).mistakes
    monkeypatch.setattr(uci_trials, "split", lambda y, trial: parts)
    table.y[parts[1]] ^= 1
    flipped = run_trial(table, trial).mistakes
    assert flipped.pop("ens-all") > honest.pop("ens-all")
    assert flipped == honest
    assert honest["tri"][0] == honest["self1"][0]


def test_the_papers_figures_are_held_exactly(data):
    reference = data.parent / "reference" / "paper-uci.csv"
    if not reference.exists():
        pytest.skip("needs the paper's tables")
    rows, held = pd.read_csv(reference).to_numpy(), paper_entries()
    assert len(held) == len(rows)
    np.testing.assert_allclose([held[tuple(row[:4])] for row in rows], rows[:, 4:].astype(float))


def test_the_papers_tables_give_what_its_text_says():
    results = Results({trial: outcome(2, 1) for trial in plan()})
    gains = results.improvements(results.paper)
    found = estimates(gains)
    assert round(next(iter(found.values())).value, 1) == 11.9
    assert all((estimate.value > claim.line) for claim, estimate in found.items())
    assert winners(gains[:, results.settings.index((80, "tree"))]).sum(axis=0).tolist() == [11, 0, 1, 0]
    assert results.paper[20, "mlp", "ave", "tri"] == (0.127, 0.111, 17.1)
    results.ours = results.paper
    assert set(median_datasets(results, 20, "mlp")) == {"sick", "wdbc"}  # the paper's own example


def test_variants_verdicts_and_effort_come_from_the_outcomes(data, tmp_path, monkeypatch):
    monkeypatch.setattr(uci_trials, "run_trial", lambda table, trial: outcome(4, 1, 5))
    uci.run(tmp_path, plan(learners=["tree"], rates=[80]), jobs=1)
    text = (tmp_path / "uci.md").read_text("utf-8")
    assert "| Lowers the error: mean improvement, % | 15.0 | -25.0 | -25.0 to -25.0 | **does not hold** |" in text
    assert "| **tri-training** | the paper | .180 | .159 | 15.0% |" in text
    assert "| variant: the best round by test error | .400 | .100 | 75.0% | 75.0 to 75.0 | 0% |" in text
    assert "| variant: one bootstrap classifier as initial | .800 | .500 | 37.5% |" in text
    assert "holds the paper's 15.0%: none." in text
    assert f"| J4.8 decision tree, 80% |{' 2 (2) |' * 5}\n" in text
    assert f"| J4.8 decision tree, 80% |{' 7 (7) |' * 5} 30 (30) |" in text


def test_out_of_bag_counts_only_rows_that_neither_teacher_drew():
    do = OutOfBag(np.random.RandomState(0), bags=[np.array([4, 5]), np.array([0, 1]), np.array([1, 2])])
    L, opinion = PseudoLabels(np.arange(6), np.zeros(6, dtype=int)), np.array([1, 1, 1, 1, 0, -1])
    assert [do.measure_error(opinion, L, i) for i in range(3)] == [0.5, 1, 1]


def test_co_training_takes_in_unlabelled_rows(data):
    run = run_trial(read_uci("vote"), Trial("vote", 80, "nb", 0, 0))
    assert (len(run.mistakes["co"]), run.rows_used["co"], run.unlabelled) == (11, 10 * 2 * (1 + 2), 261)


def test_curves_hold_their_last_error():
    results = Results({Trial("vote", 80, "nb", 0, 0): outcome(4, 2, 0), Trial("vote", 80, "nb", 1, 0): outcome(2)})
    assert mean_errors(results, 80, "nb")["tri"] == pytest.approx([0.3, 0.2, 0.1])
    assert median_runs([outcome(1, 9), outcome(8, 5, 3), outcome(2)])["co"] == [8, 5, 3]


def test_no_improvement_is_claimed_on_no_error():
    results = Results({Trial("vote", 80, "nb", 0, 0): outcome(0, 1), Trial("wdbc", 80, "nb", 0, 0): outcome(4, 3)})
    assert np.isnan(results.ours[80, "nb", "vote", "tri"].improvement)
    assert results.ours[80, "nb", "ave", "tri"] == pytest.approx((0.2, 0.2, 25))


def test_the_command_writes_what_its_trials_add_up_to(data, webssl, tmp_path):
    done = webssl(
        "report",
        "uci",
        "--datasets",
        "vote, bupa",
        "--rates",
        "80",
        "--runs",
        "2",
        "--learners",
        "nb,tree",
        "-o",
        "out",
    )
    assert "Table III" in (tmp_path / done.stdout.strip()).read_text("utf-8")
    table = pd.read_csv(tmp_path / "out" / "uci.csv").set_index(["unlabel_rate", "learner", "dataset", "algorithm"])
    assert (list(table), len(table)) == (["initial", "final", "improv"], 2 * 3 * 4)

    runs = [json.loads(path.read_text()).popitem()[1] for path in (tmp_path / "out").glob("uci-trials/vote_80_tree_*")]
    initial, final = np.mean([[run["mistakes"]["tri"][end] / 109 for end in (0, -1)] for run in runs], axis=0)
    assert table.loc[80, "tree", "vote", "tri"].tolist() == pytest.approx(
        [initial, final, 100 * (1 - final / initial)], rel=0.005
    )
    means = table.drop("ave", level="dataset").groupby(["learner", "algorithm"]).mean()
    averages = table.xs((80, "ave"), level=["unlabel_rate", "dataset"]).sort_index()
    assert np.allclose(means, averages, rtol=0.01, atol=0.01)


def test_a_report_resumes_and_a_subset_agrees_with_the_whole(data, tmp_path, monkeypatch):
    both, ran = plan(1, 0, ["bupa", "vote"], ["nb"], [80]), []
    uci.run(tmp_path / "whole", both, jobs=2)
    uci.run(tmp_path / "parts", plan(1, 0, ["vote"], ["nb"], [80]), jobs=1)
    (tmp_path / "parts" / "uci-trials" / "bupa_80_nb_0_0.json").write_text("{damaged")
    monkeypatch.setattr(uci_trials, "run_trial", lambda table, trial: ran.append(trial) or run_trial(table, trial))
    uci.run(tmp_path / "parts", both, jobs=1)
    assert ran == both[:1]
    assert (tmp_path / "parts" / "uci.html").read_bytes() == (tmp_path / "whole" / "uci.html").read_bytes()
    uci.run(tmp_path / "parts", plan(1, 5, ["vote"], ["nb"], [80]), jobs=1)
    assert ran[-1].seed == 5


def test_an_unknown_data_set_is_one_line(webssl, tmp_path):
    done = webssl("report", "uci", "--datasets", "iris", "-o", "out", check=False)
    assert done.returncode != 0
    assert "There is no data set 'iris'. Choose one of: australian," in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_manual_shows_todays_figures(data, tmp_path):
    uci.run(tmp_path, plan(3, 0, ["vote"], ["tree", "nb"], [80]), jobs=1)
    rows = {line for line in (tmp_path / "uci.md").read_text("utf-8").splitlines() if line.startswith("| vote |")}
    assert len(rows) == 2
    assert rows <= set((Path(__file__).parents[2] / "docs/reports/uci.md").read_text("utf-8").splitlines())

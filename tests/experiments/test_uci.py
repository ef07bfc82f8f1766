"""webssl report uci: its protocol, its sums against pandas, and the paper's figures."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff

from webssl.datasets.uci import read_arff, read_uci
from webssl.errors import SourceError
from webssl.experiments.uci import report as uci
from webssl.experiments.uci import trials as uci_trials
from webssl.experiments.uci.claims import CLAIMS
from webssl.experiments.uci.figures import mean_errors, median_datasets, median_runs
from webssl.experiments.uci.scores import ALGORITHMS, DATASETS, Results, paper_scores, winners
from webssl.experiments.uci.trials import Outcome, Trial, run_trial, split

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
    return Outcome(test_size, {**{name: list(curve) for name in ALGORITHMS}, "single": [curve[0]], "ens-all": [1]})


def test_the_data_sets_are_those_of_table_2(data):
    tables = {name: read_uci(name) for name in DATASETS}
    assert {
        name: (*t.X.shape, round(100 * np.bincount(t.y).min() / len(t.y), 1)) for name, t in tables.items()
    } == TABLE_2


def test_numbers_are_read_as_scipy_reads_them(data):
    theirs, ours = arff.loadarff(data / "uci" / "hypothyroid.arff")[0], read_uci("hypothyroid")
    for name in ("age", "TSH", "TBG"):
        np.testing.assert_array_equal(ours.X[:, ours.feature_names.index(name)], theirs[name])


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
    rows, held = pd.read_csv(reference).to_numpy(), paper_scores()
    assert len(held) == len(rows)
    np.testing.assert_allclose([held[tuple(row[:4])] for row in rows], rows[:, 4:].astype(float))


def test_the_papers_tables_give_what_its_text_says():
    results = Results({trial: outcome(2, 1) for trial in uci.plan(runs=1)})
    gains = results.improvements(results.paper)
    assert [round(claim.measure(gains), 1) for claim in CLAIMS[:4]] == [11.9, 12, 12, 11]
    assert winners(gains[:, results.settings.index((80, "tree"))]).sum(axis=0).tolist() == [11, 0, 1, 0]
    assert results.paper[20, "mlp", "ave", "tri"] == (0.127, 0.111, 17.1)
    results.ours = results.paper
    assert set(median_datasets(results, 20, "mlp")) == {"sick", "wdbc"}  # the paper's own example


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
    both, ran = uci.plan(1, 0, "bupa,vote", "nb", "80"), []
    uci.run(tmp_path / "whole", both, jobs=2)
    uci.run(tmp_path / "parts", uci.plan(1, 0, "vote", "nb", "80"), jobs=1)
    (tmp_path / "parts" / "uci-trials" / "bupa_80_nb_0_0.json").write_text("{damaged")
    monkeypatch.setattr(uci_trials, "run_trial", lambda table, trial: ran.append(trial) or run_trial(table, trial))
    uci.run(tmp_path / "parts", both, jobs=1)
    assert ran == both[:1]
    assert (tmp_path / "parts" / "uci.html").read_bytes() == (tmp_path / "whole" / "uci.html").read_bytes()
    uci.run(tmp_path / "parts", uci.plan(1, 5, "vote", "nb", "80"), jobs=1)
    assert ran[-1].seed == 5


def test_an_unknown_data_set_is_one_line(webssl, tmp_path):
    done = webssl("report", "uci", "--datasets", "iris", "-o", "out", check=False)
    assert done.returncode != 0
    assert "There is no data set 'iris'. Choose among australian," in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_manual_shows_todays_figures(data, tmp_path):
    uci.run(tmp_path, uci.plan(datasets="vote", learners="tree,nb", rates="80"), jobs=1)
    rows = {line for line in (tmp_path / "uci.md").read_text("utf-8").splitlines() if line.startswith("| vote |")}
    assert len(rows) == 2
    assert rows <= set((Path(__file__).parents[2] / "docs" / "paper.md").read_text("utf-8").splitlines())

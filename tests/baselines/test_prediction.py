import sys

import anndata as ad
import numpy as np
import pandas as pd
import psutil
import pytest
from scipy import sparse

from pathscape.baselines.limits import run_limited
from pathscape.baselines.outputs import NO_PREDICTION, as_pathways, as_proportions
from pathscape.baselines.program import as_output
from pathscape.baselines.records import refuse_stale
from pathscape.core.errors import InputError
from pathscape.evaluate.comparison import read_scores
from pathscape.evaluate.deconvolution import as_shares
from pathscape.evaluate.spatial import moran_test

WITH_A_CHILD = "import os, subprocess, sys; print(subprocess.Popen([sys.executable, '-c', sys.argv[1]]).pid, flush=True); os.wait()"


def run(tmp_path, *arguments, minutes=5, memory_gb=1):
    return run_limited([sys.executable, "-c", *arguments], {}, tmp_path / "log", minutes, memory_gb)


def test_a_failure_is_told_by_its_last_line(tmp_path):
    assert run(tmp_path, "raise ValueError('no anchors')").status == "failed: ValueError: no anchors"
    assert "No such file" in run_limited([str(tmp_path / "absent")], {}, tmp_path / "log", 1, 1).status


def test_a_failure_of_r_is_told_by_its_error(tmp_path):
    said = "loading\nError in f() :\n  no anchors\nExecution halted"
    assert run(tmp_path, f"exit({said!r})").status == "failed: Error in f() : no anchors"


def test_the_time_limit_stops_a_method(tmp_path):
    assert run(tmp_path, "import time; time.sleep(600)", minutes=0.005).status.startswith("timed out")


def test_the_memory_limit_counts_and_stops_children(tmp_path):
    outcome = run(
        tmp_path, WITH_A_CHILD, "import time; held = b'x' * 200_000_000; time.sleep(600)", memory_gb=0.1
    )
    assert outcome.status.startswith("out of memory") and outcome.peak_mb > 100
    try:
        child = psutil.Process(int((tmp_path / "log").read_text()))
        assert psutil.wait_procs([child], timeout=3)[0] or child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        assert outcome.seconds < 600


@pytest.fixture
def pair():
    section = ad.AnnData(sparse.csr_matrix([[5.0], [7.0], [9.0]]), obsm={"spatial": np.eye(3, 2)})
    reference = ad.AnnData(sparse.csr_matrix([[10.0, 1, 3], [30.0, 3, 1]]), {"cell_type": ["A", "B"]})
    section.obs_names, section.var_names, reference.var_names = list("abc"), ["g0"], ["g0", "g1", "g2"]
    return section, reference


def test_genes_are_summed_without_their_logarithm_into_the_results_shape(pair):
    output = as_output(np.log1p([[1, 2], [4, 5]]), pd.Index(["c", "a"]), ["g2", "g1"], log_scale=True)
    result = as_pathways(output, *pair, {"set": ["g1", "g2"]})
    np.testing.assert_allclose(
        result.X[:, 0], [3000, np.nan, 1000], rtol=1e-5
    )  # 8 counts per 40 in the reference
    assert result.obs["status"].tolist() == ["ok", NO_PREDICTION, "ok"]
    with pytest.raises(InputError, match="other"):
        as_pathways(output, *pair, {"set": ["g1"], "other": ["g9"]})


def test_weights_become_shares_of_the_references_types(pair):
    result = as_proportions(as_output([[3, 1], [0, 0]], pd.Index(["b", "a"]), ["B", "A"]), *pair)
    np.testing.assert_allclose(result.X, [[np.nan] * 2, [0.25, 0.75], [np.nan] * 2])
    assert result.var["counts_per_cell"].tolist() == [10, 30]
    with pytest.raises(InputError, match="'Z'"):
        as_proportions(as_output([[1]], pd.Index(["a"]), ["Z"]), *pair)


def test_an_empty_cell_is_zero_and_what_is_left_out_is_noted(pair):
    shares = as_proportions(
        as_output([[np.nan, 2], [np.nan, np.nan]], pd.Index(["a", "b"]), ["A", "B"]), *pair
    )
    np.testing.assert_allclose(shares.X, [[0, 1], [np.nan] * 2, [np.nan] * 2])
    assert shares.uns["note"] == "2 of 3 rows have no prediction ('b', 'c'). 1 of 2 types count as 0 ('A')."
    genes = as_output([[1, np.nan], [np.nan, np.nan], [3, np.nan]], pd.Index(list("abc")), ["g1", "g2"])
    sums = as_pathways(genes, *pair, {"set": ["g1", "g2"]})
    np.testing.assert_allclose(sums.X[:, 0], [1000, np.nan, 3000])
    assert "1 of 2 genes count as 0 ('g2')" in sums.uns["note"]
    with pytest.raises(InputError, match="no row"):
        as_proportions(as_output([[np.inf, 1]], pd.Index(["a"]), ["A", "B"]), *pair)


def test_a_column_for_each_set_is_taken_as_it_is_and_a_missing_set_is_named(pair):
    sets, output = {"one": ["g1"], "two": ["g2"]}, as_output([[1, 3]], pd.Index(["a"]), ["two", "one"])
    np.testing.assert_allclose(as_pathways(output, *pair, sets).X[0], [1500, 500])
    with pytest.raises(InputError, match="the set 'three'"):
        as_pathways(output, *pair, sets | {"three": ["g1"]})


def test_a_file_from_before_the_genes_changed_is_refused(tmp_path):
    file, record = tmp_path / "mine.csv", tmp_path / "record.json"
    file.write_text("first")
    refuse_stale(file, pd.Index(["a", "b"]), record)
    refuse_stale(file, pd.Index(["b", "a"]), record)
    with pytest.raises(InputError, match="genes changed"):
        refuse_stale(file, pd.Index(["a", "c"]), record)
    file.write_text("second")
    refuse_stale(file, pd.Index(["a", "c"]), record)


def test_outside_methods_join_the_comparison_and_failures_stop_nothing(tissue, run_workflow, tmp_path):
    spots = tissue.spots[:60, :150].copy()
    truth = spots.obsm.pop("truth")
    spots.write_h5ad(tmp_path / "spots.h5ad")
    tissue.reference[::8, :150].copy().write_h5ad(tmp_path / "reference.h5ad")
    truth.to_csv(tmp_path / "the truth.csv")
    truth[::-1].to_csv(tmp_path / "section.tsv", sep="\t")
    truth[:50].to_csv(tmp_path / "part.csv")
    sources = {
        "copied": {"command": "cp section.tsv {output}"},
        "filed": {"predictions": "{case}.tsv"},
        "broken": {"command": "cp <b>absent {output}"},
        "awaited": {"predictions": "later.tsv"},
        "partial": {"predictions": "part.csv"},
        "unread": {"command": "cp config/config.yaml {output}"},
    }
    config = {
        "baselines": ["rctd"],
        "comparison": {"truth": "the truth.csv", "hide_markers": True},
        "outside_methods": {name: source | {"task": "deconvolution"} for name, source in sources.items()},
        "codest": {"pseudo_spots": 200, "stage1_steps": 0, "stage2_steps": 20, "stage3_steps": 2},
        "analyses": ["proportions"],
        "datasets": {
            "my spots": {"spatial": "spots.h5ad", "reference": "reference.h5ad", "resolution": "spot"}
        },
    }
    cases = tmp_path / "results" / "my spots" / "cases"
    targets = ["section/scores.tsv", "hidden_markers/truth.h5ad", "pseudo_spots/truth.h5ad"]
    requests = [f"results/my spots/cases/{target}" for target in targets]
    run_workflow(tmp_path, *requests, "results/my spots/evaluation/spatial.tsv", config=config)

    rows = (
        read_scores([cases / targets[0]]).query("protocol == 'truth' and metric == 'jsd'").set_index("method")
    )
    assert rows.loc[["copied", "filed"], "value"].max() < 1e-6
    assert rows.loc["NNLS", "value"] < rows.loc["equal shares", "value"] / 2
    assert "<b>absent" in rows.loc["broken", "status"] and "later.tsv" in rows.loc["awaited", "status"]
    assert ad.read_h5ad(cases / "hidden_markers/section.h5ad").n_vars < spots.n_vars
    held_out = ad.read_h5ad(cases.parent / "codest/pseudo_spots/test.h5ad").uns["reference_cells"]
    assert not ad.read_h5ad(cases / "pseudo_spots/reference.h5ad").obs_names.isin(held_out).any()

    assert "--software-deployment-method conda" in rows.loc["RCTD (Python port)", "status"]
    assert (tmp_path / "logs/my spots/cases/section/unread.output.tsv").read_text().startswith("baselines")
    notes = read_scores([cases / "section/notes.tsv"]).set_index("about")["note"]
    assert notes.index.tolist() == ["partial"] and notes["partial"].startswith("10 of 60 rows")

    maps = read_scores([cases.parent / "evaluation/spatial.tsv"]).set_index("method")
    exact = moran_test(as_shares(truth), spots.obsm["spatial"], np.zeros(60, dtype=int), permutations=0)
    expected = pd.Series(exact.statistic, truth.columns)[maps.loc["filed", "name"]]
    np.testing.assert_allclose(maps.loc["filed", "morans_i"], expected, atol=1e-5)
    assert maps.loc["CoDeST", "p"].between(0.001, 1).all() and maps.loc["broken", "status"] != "ok"

    config["comparison"]["minutes"] = 500
    planned = run_workflow(tmp_path, "--dry-run", requests[0], config=config)
    assert "method=broken" in planned and "method=copied" not in planned and "method=nnls" not in planned
    config["comparison"]["truth"] = "mistyped.csv"
    assert "no file 'mistyped.csv'" in run_workflow(tmp_path, requests[0], config=config, succeeds=False)

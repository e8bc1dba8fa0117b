import pickle
from dataclasses import asdict, replace

import anndata as ad
import numpy as np
import pandas as pd
import pytest
import torch

from pathscape.codest import stages, storage
from pathscape.codest.batches import Graph
from pathscape.codest.losses import roughness
from pathscape.codest.model import Model, weights_of
from pathscape.codest.predict import predict_shares, program_head
from pathscape.codest.prepare import prepare
from pathscape.codest.section import load_tissue
from pathscape.codest.settings import CodestSettings
from pathscape.codest.training import Run
from pathscape.core.errors import InputError
from pathscape.core.result_files import write_result
from pathscape.evaluate.deconvolution import auroc

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def trained(make_toy):
    """A section from another platform than its reference, and their model."""
    toy = make_toy()
    efficiency = toy.rng.lognormal(0, 0.8, 120)
    section, other = (toy.section(toy.shares(200), efficiency=efficiency) for _ in range(2))
    reference = toy.reference(donors=4)
    return section, other, reference, toy.train(section, reference)


def test_defaults_equal_the_schemas(schema_defaults):
    assert asdict(CodestSettings()) | {"exclude_types": []} == schema_defaults("codest", "codest")


def test_shares_and_intervals_match_the_truth_across_platforms(toy, trained):
    section, _, _, model = trained
    result, truth = toy.apply(model, section)[0], section.obsm["shares"]
    lower, upper = result.layers["lower"], result.layers["upper"]
    assert np.abs(result.X - truth).mean() < 0.035
    assert ((lower <= result.X) & (upper >= result.X)).all()
    assert ((lower <= truth) & (truth <= upper)).mean() > 0.85 and (upper - lower).mean() < 0.5
    assert not result.uns["codest"]["warnings"]


def test_the_same_seed_gives_the_same_model(toy, trained):
    section, _, reference, model = trained
    shares = [
        toy.apply(m, section)[0].X for m in (model, *(toy.train(section, reference, s) for s in (0, 1)))
    ]
    assert np.array_equal(shares[0], shares[1]) and not np.array_equal(shares[0], shares[2])


def test_a_saved_model_applies_to_a_section_with_other_and_fewer_genes(toy, trained, tmp_path):
    _, other, _, model = trained
    model.save(tmp_path / "model.safetensors")
    loaded = Model.load(tmp_path / "model.safetensors", finished=True)
    np.testing.assert_array_equal(toy.apply(loaded, other)[0].X, toy.apply(model, other)[0].X)
    fewer = other[:, toy.rng.permutation(120)[:90]].copy()
    assert np.abs(toy.apply(loaded, fewer)[0].X - other.obsm["shares"]).mean() < 0.04
    with pytest.raises(InputError, match="has 20 of the model's 120 genes"):
        toy.apply(loaded, other[:, :20].copy())


def test_a_section_from_yet_another_platform_is_warned_of(toy, trained):
    result = toy.apply(trained[3], toy.section(toy.shares(50), efficiency=toy.rng.lognormal(0, 1, 120)))[0]
    assert "gene efficiencies differ" in result.uns["codest"]["warnings"][0]


def test_only_models_of_this_format_load(trained, tmp_path, monkeypatch):
    path = tmp_path / "model.safetensors"
    path.write_bytes(pickle.dumps({"weights": [1, 2]}))
    with pytest.raises(InputError, match="not a pathscape model"):
        Model.load(path)
    trained[3].basis.save(path)
    with pytest.raises(InputError, match="not a trained model"):
        Model.load(path)
    monkeypatch.setattr(storage, "FORMAT_VERSION", 99)
    with pytest.raises(InputError, match="saved in format 1"):
        Model.load(path)


def test_prediction_does_not_depend_on_the_patch_size(trained):
    section, _, _, model = trained
    small, whole = (predict_shares(model, load_tissue(section, model, 10, CPU), size) for size in (16, 1000))
    np.testing.assert_allclose(small, whole, atol=1e-4)


def test_a_patch_stays_in_its_section_and_lists_true_neighbours():
    points, sections = np.tile(np.random.default_rng(0).random((50, 2)), (2, 1)), np.repeat([0, 1], 50)
    graph = Graph(points, sections, neighbours=4, layers=2)
    patch = graph.patch(np.arange(10), CPU)
    assert (patch.rows < 50).all() and len(patch.neighbours[-1]) == 10
    for near in patch.neighbours:
        np.testing.assert_array_equal(patch.rows[near], graph.neighbours[patch.rows[: len(near)]])


def test_the_spatial_penalty_is_lenient_only_at_boundaries():
    def penalty(step, preserve):
        return roughness(torch.tensor([[0.0], [step]]), (np.array([0]), np.array([1])), 0.05, preserve).item()

    assert penalty(0.02, True) == pytest.approx(penalty(0.02, False))
    assert (penalty(1, True), penalty(1, False)) == pytest.approx((0.05 * 0.975, 0.5))


def test_an_interrupted_stage_resumes_to_the_same_model(toy, trained, tmp_path, monkeypatch):
    section, _, _, model = trained
    settings, run = replace(toy.settings, stage1_steps=70), Run(0, CPU, tmp_path / "stage1.checkpoint")
    whole, whole_curve = stages.pretrain(model, section, settings, run)
    loss, calls = stages.weighted_huber, []

    def interrupted_once(*arguments):
        calls.append(1)
        if len(calls) == 60:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(stages, "weighted_huber", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        stages.pretrain(model, section, settings, run)
    saved = run.checkpoint.read_bytes()
    resumed, curve = stages.pretrain(model, section, settings, run)
    assert len(calls) == 60 + 20 and curve == whole_curve and not run.checkpoint.exists()
    np.testing.assert_equal(weights_of(resumed.network), weights_of(whole.network))

    run.checkpoint.write_bytes(saved)
    stages.pretrain(model, section, replace(settings, mask_rate=0.5), run)
    assert len(calls) == 80 + 70  # other settings start afresh


def test_the_program_head_learns_from_confident_spots_only(toy, trained):
    section, _, _, model = trained
    signal = 3 * (section.obsm["shares"][:, :1] - 0.25)
    misleading = toy.rng.random((200, 1)) < 0.5
    teachers = ad.AnnData(np.where(misleading, -signal, signal), var=pd.DataFrame(index=["death"]))
    teachers.layers["confidence"] = np.where(misleading, 0.0, 1.0)
    teachers.X[0] = np.nan
    errors = []
    for weighting in (True, False):
        settings = replace(toy.settings, stage3_steps=80, confidence_weighting=weighting)
        student = stages.adapt_to_section(model, section, teachers, settings, Run(0, CPU))[0]
        head = program_head(student, section, pd.Index(["other", "death"]), 10, 0, CPU)
        errors.append(np.abs(head.X[:, 1:] - signal).mean())
    assert errors[0] < errors[1] / 2
    assert np.isnan(head.X[:, 0]).all() and head.var["status"].tolist() == ["not in the model", "ok"]


SWITCHES = {name: False for name, default in asdict(CodestSettings()).items() if default is True}
SWITCHES |= dict.fromkeys(
    ["dropout", "dispersion", "pure_fraction", "rare_fraction", "graph_layers", "edge_drop"], 0
)
SWITCHES |= dict.fromkeys(["stage1_steps", "stage2_steps", "stage3_steps"], 0) | {"stage2_loss": "kl"}
SWITCHES |= dict.fromkeys(["distillation_weight", "marker_weight", "spatial_weight"], 0)
del (
    SWITCHES["confidence_weighting"],
    SWITCHES["plausibility_filter"],
)  # these need the data of their own tests


def test_every_switch_changes_the_result(toy, trained):
    section, reference = trained[0][:60].copy(), trained[2]
    quick = {"pseudo_spots": 100, "stage1_steps": 2, "stage2_steps": 3, "stage3_steps": 3}
    default = toy.run(section, reference, **quick).X
    for name, off in SWITCHES.items():
        shares = toy.run(section, reference, **quick | {name: off}).X
        np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5, err_msg=name)
        assert not np.array_equal(shares, default), name


def test_the_plausibility_filter_discounts_mislabelled_cells(toy):
    section, reference = toy.section(toy.shares(100)), toy.reference()
    reference.obs.iloc[:12, 0] = "B"
    section.obs["nuclei"] = 1
    for filtered in (True, False):
        settings = replace(toy.settings, plausibility_filter=filtered, prior_weights=False)
        obs = prepare(section, reference, settings, 0).pseudo_spots["train"].obs
        conflicting = obs.loc[obs["marker_conflict"] > 0.5, "weight"]
        assert conflicting.mean() == pytest.approx(0.5 if filtered else 1, abs=0.05)


def test_a_withheld_type_is_located_and_its_genes_named(toy):
    depths = toy.rng.lognormal(7, 0.7, 300)
    section = toy.section(toy.shares(300), depths, toy.rng.lognormal(0, 0.5, 120))
    result, genes = toy.apply(toy.train(section, toy.reference(), exclude_types=["D"]), section)
    share, signal = section.obsm["shares"][:, 3], result.obs["out_of_reference"].to_numpy()
    scored = (share == 0) | (share >= 0.25)
    assert auroc(signal[scored], share[scored] > 0) > 0.95
    assert abs(np.corrcoef(signal, np.log(depths))[0, 1]) < 0.2
    assert set(genes["gene"][:8]) <= {f"gene{i}" for i in range(36, 48)}
    complete = toy.run(section, toy.reference()).obs["out_of_reference"]
    assert complete.quantile(0.9) < np.quantile(signal, 0.9) / 3


@pytest.mark.parametrize("spots", [1, 3])
def test_a_section_of_very_few_spots_works(toy, spots):
    section = toy.section(toy.shares(spots))
    result = toy.run(section, toy.reference())
    assert np.abs(result.X - section.obsm["shares"]).max() < 0.1
    assert np.isfinite(result.obs["out_of_reference"]).all()


def test_unusable_input_is_refused_with_its_fix(toy):
    section, reference = toy.section(toy.shares(20)), toy.reference()
    for changes, message in [
        ({"exclude_types": ["E"]}, r"no cell type E.*A \(60\)"),
        ({"exclude_types": ["A", "B", "C"]}, "need two cell types"),
        ({"min_counts": 10**6}, r"lower 'codest\.min_counts'"),
    ]:
        with pytest.raises(InputError, match=message):
            toy.train(section, reference, **changes)
    del reference.obs["cell_type"]
    with pytest.raises(InputError, match="Add a 'cell_type' column"):
        toy.train(section, reference)


def test_pitfall_17_nearly_empty_spots_do_not_spoil_training(toy):
    section, reference = toy.section(toy.shares(32)), toy.reference()
    section.X = np.r_[section.X[:30].toarray(), np.eye(120)[:2]]
    result = toy.run(section, reference)
    assert np.isfinite(result.X[:30]).all() and np.isnan(result.X[30:]).all()
    assert np.isfinite(toy.run(section, reference, min_counts=1).X).all()
    with pytest.raises(FloatingPointError, match="not finite"):
        toy.run(section, reference, learning_rate=1e30)


def test_pitfall_18_shallow_spots_keep_their_rows_and_a_reason(toy):
    depths = np.where(np.isin(np.arange(10), [1, 6]), 30, 1000)
    section = toy.section(toy.shares(10), depths)
    result = toy.run(section, toy.reference(), min_counts=100)
    assert result.obs_names.equals(section.obs_names)
    for values in (
        result.X,
        result.layers["lower"],
        result.layers["upper"],
        result.obs[["out_of_reference"]],
    ):
        assert (np.isnan(values).any(axis=1) == (depths < 100)).all()
    assert result.obs["status"][depths < 100].str.startswith("fewer than 100 counts").all()
    assert np.abs(result.X - section.obsm["shares"])[depths > 100].max() < 0.12


def test_pitfall_19_rare_types_are_named_and_dropping_them_is_recorded(toy):
    section, reference = toy.section(toy.shares(60)), toy.reference([40, 40, 3, 1])
    result = toy.run(section, reference)
    assert "C (3), D (1)" in result.uns["codest"]["warnings"][0]
    assert np.corrcoef(result.X[:, 3], section.obsm["shares"][:, 3])[0, 1] > 0.95
    result = toy.run(section, reference, min_cells_per_type=2)
    assert result.var_names.tolist() == ["A", "B", "C"] and result.uns["codest"]["left_out_types"] == ["D"]


@pytest.mark.parametrize("others", [0, 80])
def test_pitfall_23_proportions_sum_to_one_at_any_depth(toy, others):
    section = toy.section(np.r_[[[0.7, 0.3, 0, 0]] * 2, toy.shares(others)], [2000, 20_000] + [2000] * others)
    shares = toy.run(section, toy.reference(), stage2_steps=400).X  # 100 leave errors of up to 0.09
    assert (shares >= 0).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(shares[:2], section.obsm["shares"][:2], atol=0.05)


def test_pitfall_24_a_slash_in_a_type_survives_every_file(make_toy, tmp_path):
    toy = make_toy(["CD8+ T", "T/NK", "T_NK"])
    section, reference = toy.section(toy.shares(30)), toy.reference()
    toy.train(section, reference).save(tmp_path / "model.safetensors")
    result = toy.apply(Model.load(tmp_path / "model.safetensors"), section)[0]
    write_result(result, tmp_path / "result.h5ad", tmp_path / "result.tsv")
    prepare(section, reference, toy.settings, 0).pseudo_spots["test"].write_h5ad(tmp_path / "test.h5ad")
    assert ad.read_h5ad(tmp_path / "result.h5ad").var_names.tolist() == toy.names
    assert pd.read_csv(tmp_path / "result.tsv", sep="\t").columns[-3:].tolist() == toy.names
    assert ad.read_h5ad(tmp_path / "test.h5ad").uns["cell_types"].tolist() == toy.names

"""CoDeST without each stage and each teacher, and on other graphs. Variants share the stages that they can."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import anndata as ad
import numpy as np
import pandas as pd
from scipy import sparse, stats

from pathscape.baselines.limits import Outcome
from pathscape.baselines.prediction import described
from pathscape.codest.basis import Basis
from pathscape.codest.model import Model
from pathscape.codest.predict import predict_activities, predict_shares
from pathscape.codest.program_map import MapSettings, map_programs
from pathscape.codest.program_teachers import TeacherSettings, score_teachers
from pathscape.codest.section import load_tissue
from pathscape.codest.settings import CodestSettings
from pathscape.codest.stages import adapt_to_section, pretrain, supervise
from pathscape.codest.training import Run
from pathscape.core.correlation import pearson_r
from pathscape.core.gene_sets import GeneSets
from pathscape.core.normalise import standardise
from pathscape.core.results import OK, input_status, section_codes, spread_rows
from pathscape.evaluate.share_scores import score_deconvolution
from pathscape.evaluate.spatial import SCORING_NEIGHBOURS, spatial_scores
from pathscape.evaluate.trained_codest import on_pseudo_spots
from pathscape.studies.planted import plant_programs

FULL = "full model"
Scores = Iterator[tuple[str, str, float]]  # what is scored, the metric and its value


@dataclass(frozen=True)
class Inputs:
    section: ad.AnnData
    programs: GeneSets
    basis: Basis
    training: ad.AnnData
    validation: ad.AnnData
    test: ad.AnnData
    test_truth: ad.AnnData
    section_truth: ad.AnnData


def variants(neighbours: Sequence[int]) -> Iterator[tuple[str, str, dict[str, Any], dict[str, Any]]]:
    """The study, the variant, and its changes to the network's and to the teachers' settings."""
    yield "stages", FULL, {}, {}
    for stage in (1, 2, 3):
        yield "stages", f"without Stage {stage}", {f"stage{stage}_steps": 0}, {}
    yield "teachers", "AUCell only", {}, {"scores": "aucell"}
    yield "teachers", "ssGSEA only", {}, {"scores": "ssgsea"}
    yield "teachers", "unweighted", {}, {"weighted": False}
    for k in neighbours:
        yield "neighbours", f"k = {k}", {"neighbours": k}, {}


class Ablation:
    def __init__(self, inputs: Inputs, run: Run) -> None:
        self.inputs, self.run = inputs, run
        rng = np.random.default_rng(run.seed)
        self.section, planted, self.patches = plant_programs(inputs.section, inputs.basis.genes, rng)
        self.programs = {**inputs.programs, **planted}
        self.consensus = score_teachers(self.section, self.programs, TeacherSettings())
        self._supervised: dict[tuple[int, ...], Model] = {}

    def model(self, settings: CodestSettings, teachers: TeacherSettings) -> Model:
        inputs, key = self.inputs, (settings.stage1_steps, settings.stage2_steps, settings.neighbours)
        if key not in self._supervised:
            model = Model.untrained(inputs.basis, settings, self.run.seed)
            model = pretrain(model, self.section, settings, self.run)[0]
            model = supervise(model, inputs.training, inputs.validation, settings, self.run)[0]
            self._supervised[key] = model
        targets = score_teachers(self.section, self.programs, teachers)
        return adapt_to_section(self._supervised[key], self.section, targets, settings, self.run)[0]

    def _spatial(self, scored: str, values: np.ndarray) -> Scores:
        rows = np.isfinite(values).all(axis=1)
        points, sections = self.section.obsm["spatial"][rows], section_codes(self.section)[rows]
        counts = sparse.csr_array(self.section.X[rows])
        for metric, by_column in spatial_scores(
            values[rows], counts, points, sections, SCORING_NEIGHBOURS
        ).items():
            yield scored, metric, pd.Series(by_column).mean()

    def program_scores(self, activities: np.ndarray) -> Scores:
        """The paper's score is circular: it is agreement with the teachers, where they agree with each other."""
        rows = np.isfinite(activities).all(axis=1) & (input_status(self.consensus) == OK)
        ours, target = standardise(activities[rows]), self.consensus.X[rows]
        surest = np.argsort(-self.consensus.layers["confidence"][rows], axis=0)[: rows.sum() // 2]
        pair = [np.take_along_axis(values, surest, axis=0) for values in (ours, target)]
        ranks = (stats.rankdata(values, axis=0) for values in pair)
        yield "teachers_circular", "spearman", pearson_r(*ranks).mean()
        yield "teachers_circular", "mae", np.abs(pair[0] - pair[1]).mean()
        planted = ours[:, self.consensus.var_names.get_indexer(self.patches.columns)]
        yield "planted_programs", "pearson", pearson_r(planted, self.patches.to_numpy(float)[rows]).mean()
        yield from self._spatial("programs", activities)

    def scores(self, model: Model, settings: CodestSettings) -> Scores:
        tissue = load_tissue(self.section, model, settings.min_counts, self.run.device)
        shares = spread_rows(predict_shares(model, tissue), tissue.usable)
        on_section = ad.AnnData(pd.DataFrame(shares, self.section.obs_names, model.basis.types))
        model.network.cpu()
        on_test = on_pseudo_spots(model, self.inputs.test)
        for truth, prediction in (self.inputs.test_truth, on_test), (self.inputs.section_truth, on_section):
            table = score_deconvolution(truth, [described(prediction, FULL, Outcome(OK), ours=True)])[0]
            yield from table.loc[table["method"] == FULL, ["protocol", "metric", "value"]].itertuples(False)
        yield from self._spatial("proportions", shares)
        if settings.stage3_steps:  # otherwise there is no trained head
            yield from self.program_scores(spread_rows(predict_activities(model, tissue), tissue.usable))


def run_ablations(inputs: Inputs, config: Mapping[str, Any], run: Run) -> pd.DataFrame:
    """`config` holds the settings groups `codest`, `program_teachers` and `studies`."""
    ablation, scored, rows = Ablation(inputs, run), {}, []
    for study, variant, changes, teacher_changes in variants(config["studies"]["neighbours"]):
        settings = replace(CodestSettings(**config["codest"]), **changes)
        teachers = replace(TeacherSettings(**config["program_teachers"]), **teacher_changes)
        if (key := repr((settings, teachers))) not in scored:
            scored[key] = list(ablation.scores(ablation.model(settings, teachers), settings))
        rows += [(study, variant, *score) for score in scored[key]]
    counted = map_programs(ablation.section, ablation.programs, ablation.consensus, MapSettings(), run.seed)
    for variant, result in {
        "no network: teachers": ablation.consensus,
        "no network: counts": counted,
    }.items():
        rows += [("teachers", variant, *score) for score in ablation.program_scores(result.X)]
    return pd.DataFrame(rows, columns=["study", "variant", "scored", "metric", "value"])

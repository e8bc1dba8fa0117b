"""The programs of a spot dataset: the chosen activity, beside the teachers' scores."""

import json
import logging
from dataclasses import asdict, dataclass
from typing import Literal

import anndata as ad
import numpy as np
from scipy import sparse

from pathscape.core.gene_sets import GeneSets, membership
from pathscape.core.results import OK, input_status, make_result, section_codes, spread_rows
from pathscape.evaluate.spatial import spatial_scores
from pathscape.scoring.activity import activity_maps

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MapSettings:
    """The settings group `program_map`."""

    activity: Literal["counts", "teachers", "head"] = "counts"
    alpha: float = 0.01
    neighbours: int = 6


def map_programs(
    section: ad.AnnData,
    programs: GeneSets,
    teachers: ad.AnnData,
    settings: MapSettings,
    seed: int = 0,
    head: ad.AnnData | None = None,
) -> ad.AnnData:
    """`head` is the trained program head's output, needed only when it is the chosen activity."""
    source = head if settings.activity == "head" else teachers
    if source is None:
        raise ValueError("The activity 'head' needs the trained head's output.")
    status, var = input_status(teachers), teachers.var.assign(**source.var)
    status[status == OK] = input_status(source)[status == OK]
    usable = status == OK
    values = np.asarray(source.X)[usable]

    if values.size:
        counts = sparse.csr_array(section.X if usable.all() else section.X[usable])
        points, sections = np.asarray(section.obsm["spatial"])[usable], section_codes(section)[usable]
        if settings.activity == "counts":
            members = membership(programs, section.var_names)
            values, var["pattern_p"], var["smoothed"] = activity_maps(
                counts, members, points, sections, settings.neighbours, settings.alpha, seed
            )
            log.info(
                "%d of %d programs have a spatial pattern and were smoothed.", var["smoothed"].sum(), len(var)
            )
        var = var.assign(**spatial_scores(values, counts, points, sections, settings.neighbours))

    recorded = json.loads(teachers.uns["settings"]) | {"program_map": asdict(settings)}
    layers = {name: spread_rows(layer[usable], usable) for name, layer in teachers.layers.items()}
    result = make_result(section, spread_rows(values, usable), var, status, seed, recorded, layers)
    result.uns["unit"] = (
        "share above or below the dataset's mean expression (0.5 is 50% above)"
        if settings.activity == "counts"
        else "standard deviations of the AUCell and ssGSEA scores"
    )
    return result

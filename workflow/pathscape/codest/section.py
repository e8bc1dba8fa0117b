"""A section's usable spots and their graph, as a model reads them."""

from dataclasses import dataclass

import anndata as ad
import numpy as np
import torch

from pathscape.codest.batches import Graph, Spots
from pathscape.codest.model import Model
from pathscape.codest.status import name_of, spot_status
from pathscape.core.counts import take
from pathscape.core.errors import InputError
from pathscape.core.results import OK, section_codes

LEAST_MEASURED_SHARE = 0.5


@dataclass(frozen=True)
class Tissue:
    status: np.ndarray
    spots: Spots
    graph: Graph

    @property
    def usable(self) -> np.ndarray:
        return self.status == OK


def load_tissue(section: ad.AnnData, model: Model, min_counts: int, device: torch.device) -> Tissue:
    genes = model.basis.genes
    measured = section.var_names.get_indexer(genes) >= 0
    if measured.mean() < LEAST_MEASURED_SHARE:
        raise InputError(
            f"{name_of(section, 'The section')}: has {measured.sum()} of the model's {len(genes)} genes (it lacks "
            f"{genes[measured.argmin()]}, for one). Name genes as the model's training section did, or train anew."
        )
    status = spot_status(section, model.basis.shared_genes, min_counts)
    rows = np.flatnonzero(status == OK)
    points = np.asarray(section.obsm["spatial"], dtype=float)[rows]
    architecture = model.architecture
    graph = Graph(
        points, section_codes(section)[rows], architecture["neighbours"], architecture["graph_layers"]
    )
    return Tissue(status, Spots(take(section, rows, genes), model.basis.platform, device, measured), graph)

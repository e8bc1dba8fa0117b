"""How well a model's reference suits a section: per spot, per gene and as a whole."""

import anndata as ad
import numpy as np
import pandas as pd

from pathscape.codest.adaptation import fit_pooled, mismatch_of
from pathscape.codest.basis import Basis
from pathscape.codest.novelty import find_novelty, variable_genes
from pathscape.codest.section import Tissue
from pathscape.core.counts import depths_in, sample_rows, take
from pathscape.core.normalise import shares_of

SAMPLED_SPOTS = 2000
LISTED_GENES = 100


def out_of_reference(
    section: ad.AnnData, rows: np.ndarray, shares: np.ndarray, basis: Basis, seed: int
) -> tuple[np.ndarray, pd.DataFrame]:
    """The score of each of `rows`, whose cell shares are given, and the genes behind it."""
    present = np.flatnonzero(pd.Index(basis.shared_genes).isin(section.var_names))
    shared = [basis.shared_genes[gene] for gene in present]
    sample = sample_rows(np.arange(len(rows)), SAMPLED_SPOTS, np.random.default_rng(seed))
    counts, depths = take(section, rows[sample], shared), depths_in(section, shared)[rows]
    chosen = variable_genes(counts)
    genes, rna_shares = [shared[gene] for gene in chosen], shares_of(shares * basis.counts_per_cell)
    novelty = find_novelty(
        counts[:, chosen].toarray(),
        depths[sample],
        rna_shares[sample],
        basis.reference_profiles[:, present[chosen]],
        float(basis.platform.ambient.sum()),
    )
    table = pd.DataFrame({"gene": genes, "score": novelty.gene_scores, "log2_excess": novelty.excess})
    table = table.query("score > 0 and log2_excess > 0").nlargest(LISTED_GENES, "score")
    return novelty.score(take(section, rows, genes), depths, rna_shares), table


def mismatch_to_model(tissue: Tissue, basis: Basis) -> float:
    """As the platform mismatch, but between a section and the profiles that a model was trained with."""
    measured = tissue.spots.measured.cpu().numpy() > 0
    pooled = (tissue.spots.counts.sum(axis=0) + 0.5) / len(tissue.spots)
    return mismatch_of(fit_pooled(pooled[measured], shares_of(basis.platform.profiles[:, measured]))[1])

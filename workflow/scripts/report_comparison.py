from typing import TYPE_CHECKING

from pathscape.job import job

from pathscape.core.stored import read_without_values
from pathscape.evaluate.comparison import read_scores
from pathscape.plots.comparison import plot_comparison
from pathscape.plots.style import data_label, save_figure
from pathscape.report.comparison import comparison_section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files, out = snakemake.input, snakemake.output
    comparison, tests = read_scores([files.comparison]), read_scores([files.tests]) if files.tests else None
    label = data_label(snakemake.wildcards.dataset, read_without_values(files.spatial))
    save_figure(plot_comparison(comparison), out.figure, label)
    comparison_section(comparison, read_scores(files.notes), out.figure, tests).save(out.html)

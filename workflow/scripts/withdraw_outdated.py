from pathlib import Path

from dprime.workflow.logs import logged
from dprime.workflow.shown import withdraw

with logged(snakemake.log[0], snakemake.wildcards.part):
    withdraw(Path(snakemake.output[0]), snakemake.params.files, snakemake.params.work)

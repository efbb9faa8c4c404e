from pathlib import Path

from dprime.io.manifest import verified
from dprime.io.result_tables import merge_tables
from dprime.workflow.logs import logged

with logged(snakemake.log[0], "tables"):
    studies = [Path(folder) for folder in snakemake.input.studies]
    for folder in studies:
        verified(folder)
    merge_tables(studies, Path(snakemake.output[0]).parent)

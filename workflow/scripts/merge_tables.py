from pathlib import Path

from dprime.io.result_tables import merge_tables
from dprime.workflow.kept import verified_seal
from dprime.workflow.runtime import logged

with logged(snakemake.log[0], "tables"):
    studies = [Path(folder) for folder in snakemake.params.studies]
    for folder in studies:
        verified_seal(folder)
    merge_tables(studies, Path(snakemake.output[0]).parent)

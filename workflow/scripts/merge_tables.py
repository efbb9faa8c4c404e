from pathlib import Path

from dprime.runtime import logged
from dprime.tables.files import merge_tables
from dprime.work.kept import verified_seal

with logged(snakemake.log[0], "tables"):
    studies = [Path(folder) for folder in snakemake.params.studies]
    for folder in studies:
        verified_seal(folder)
    merge_tables(studies, Path(snakemake.output[0]).parent)

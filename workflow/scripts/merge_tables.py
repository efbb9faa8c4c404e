from pathlib import Path

from dprime.runtime import logged
from dprime.tables.files import merge_tables

with logged(snakemake.log[0], "tables"):
    studies = [Path(*parts) for parts in zip(snakemake.input, snakemake.params.studies, strict=True)]
    merge_tables(studies, Path(snakemake.output[0]).parent)

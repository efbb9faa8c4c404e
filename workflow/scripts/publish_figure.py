from pathlib import Path
from shutil import copyfile

for kind in ("png", "pdf"):
    copyfile(Path(snakemake.input.drawn, f"{snakemake.wildcards.name}.{kind}"), snakemake.output[kind])

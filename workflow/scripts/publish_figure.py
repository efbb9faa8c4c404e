from pathlib import Path
from shutil import copyfile

for kind in ("png", "pdf"):
    copyfile(Path(snakemake.params.folder, f"figure.{kind}"), snakemake.output[kind])

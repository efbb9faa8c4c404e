from pathlib import Path

from dprime.report.page import write_report
from dprime.workflow.logs import logged

with logged(snakemake.log[0], "report"):
    write_report(snakemake.params.content, Path(snakemake.output[0]))

from dprime.workflow.runtime import folders, one_folder, run_step

run_step(
    snakemake,
    results=folders(snakemake.input.results),
    evaluated=one_folder(snakemake.input.evaluated),
    checks=folders(snakemake.input.checks),
)

from dprime.workflow.runtime import folders, run_step

run_step(
    snakemake,
    results=folders(snakemake.input.results),
)

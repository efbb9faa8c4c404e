from dprime.workflow.runtime import run_step

run_step(snakemake)

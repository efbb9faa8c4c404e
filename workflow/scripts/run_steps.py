from dprime.runtime import run_steps

run_steps(snakemake.params.steps, output=snakemake.output[0], log=snakemake.log[0], title=snakemake.params.title)

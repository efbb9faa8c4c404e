from dprime.workflow.runtime import run_steps

run_steps(
    snakemake.params.steps,
    receipt=snakemake.output[0],
    log=snakemake.log[0],
    title=snakemake.params.title,
    rule=snakemake.rule,
    uses_gpu=bool(snakemake.resources.get("gpu") or "gpu" in str(snakemake.resources.get("gres"))),
)

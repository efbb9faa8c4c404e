from dprime.workflow.runtime import folders, one_folder, run_step

run_step(
    snakemake,
    backgrounds=folders(snakemake.input.backgrounds),
    images=one_folder(snakemake.input.images),
    restorer=one_folder(snakemake.input.restorer),
    start=one_folder(snakemake.input.start),
)

from dprime.workflow.runtime import folders, one_folder, run_step

run_step(
    snakemake,
    backgrounds=folders(snakemake.input.backgrounds),
    hr=one_folder(snakemake.input.hr),
    restorer=one_folder(snakemake.input.restorer),
    lr=one_folder(snakemake.input.lr),
)

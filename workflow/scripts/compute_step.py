import os

from dprime.workflow.logs import logged
from dprime.workflow.runtime import Job, compute

job = Job(**snakemake.params.job)
uses_gpu = bool(snakemake.resources.get("gpu") or "gpu" in str(snakemake.resources.get("gres")))
if not uses_gpu:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
with logged(snakemake.log[0], job.title):
    compute(job, uses_gpu=uses_gpu)

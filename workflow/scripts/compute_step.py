import os

from dprime.workflow.logs import logged
from dprime.workflow.runtime import Job, compute

job = Job(**snakemake.params.job)
if not job.on_gpu:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
with logged(snakemake.log[0], job.title):
    compute(job)

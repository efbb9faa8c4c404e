# A long run on one machine: all its cores and GPUs, and no more jobs at once than its memory holds.
__use_yte__: true
__definitions__:
  - import psutil
cores: all
resources:
  mem_mb: ?int(0.9 * psutil.virtual_memory().total / 1e6)
retries: 1
keep-going: true

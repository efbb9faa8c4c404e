# One Slurm job for each of the workflow's. Needs: pip install 'dprime[slurm]'
# Add your site's account and partitions in a second profile; see docs/clusters.md.
executor: slurm
jobs: 50
local-cores: 2
# A retry asks for half as much memory and time again, and goes on from the last checkpoint.
retries: 3
slurm-requeue: true
keep-going: true
latency-wait: 60

# Snakemake applies this to every run, over any --profile.

# Without `code`: it watches the dates of scripts, which reinstalling changes, and misses the library.
# Each step has a hash of its code in its name instead.
rerun-triggers: [input, mtime, params, software-env]
# Snakemake's lock outlives a killed run. The workflow takes one of its own, which does not.
nolock: true
rerun-incomplete: true

# Without `code`: it watches the dates of scripts, which reinstalling changes, and misses the library.
# Each rule has a hash of its code among its params instead.
rerun-triggers: [input, mtime, params, software-env]

"""From settings to Snakemake's jobs. Planning imports no torch."""

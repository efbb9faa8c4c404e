"""From scores to AUCs, intervals and tests. Nothing here imports torch."""

"""What keeps a run's work safe: finished steps, locks, and places on GPUs. No torch here."""

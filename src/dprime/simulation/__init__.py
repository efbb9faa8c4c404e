"""Cases, a chunk at a time: the stages chained together, for a store or for a job that streams them."""

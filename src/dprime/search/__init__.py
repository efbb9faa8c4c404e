"""Search: the lesion may be anywhere. Its cases, and how an observer is put through them."""

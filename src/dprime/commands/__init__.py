"""The commands of `dprime`. Each imports what it needs when it runs, so that all start fast."""

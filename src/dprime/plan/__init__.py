"""From settings to work: studies become conditions, conditions steps, and steps jobs. No torch here."""

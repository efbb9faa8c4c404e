"""From scores to the tables that users read. No torch here."""

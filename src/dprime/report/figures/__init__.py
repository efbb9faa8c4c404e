"""From tables and stores to figures."""

"""Which configurations to try next."""

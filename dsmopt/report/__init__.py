"""The page, its tables and its plots. It only reads."""

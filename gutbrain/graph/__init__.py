"""The evidence graph: what the papers state, in one SQLite file."""

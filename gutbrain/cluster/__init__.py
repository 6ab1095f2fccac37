"""`run` and `graph build` on the workers of a Dask scheduler, which share a file system."""

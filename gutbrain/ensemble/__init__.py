"""Several systems as one."""

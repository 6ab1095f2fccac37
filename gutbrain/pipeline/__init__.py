"""Loading, running and training whole models."""

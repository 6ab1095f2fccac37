"""Which microbes are up or down in which disorder, and in whom."""

"""The entity models of the Graphwise system of GutBrainIE 2025."""

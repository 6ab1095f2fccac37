"""The GutBrainIE corpus on disk."""

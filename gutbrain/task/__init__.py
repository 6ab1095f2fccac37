"""The GutBrainIE task: its subtasks, scoring and submissions."""

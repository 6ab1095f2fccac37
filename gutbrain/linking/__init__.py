"""From mentions to concepts: the task's best guess, and the graph's strict policy."""

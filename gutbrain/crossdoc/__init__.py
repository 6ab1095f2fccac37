"""Relations across abstracts, between concepts that no single abstract relates."""

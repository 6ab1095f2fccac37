"""HCRE (Ma et al., 2026): an LLM walks down a tree of relations, and checks each step."""

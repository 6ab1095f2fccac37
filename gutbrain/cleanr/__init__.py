"""CLEANR (Kantz et al., CLEF 2025): an LLM annotates, after the nearest training examples."""

"""The papers' relation models: ATLOP, ECRG and REBEL."""

"""Words, sentences, subwords and windows."""

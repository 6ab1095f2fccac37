"""Readers and writers, one module for each file format."""

from gutbrain.formats.pmids import read_pmids
from gutbrain.formats.reading import read

__all__ = ["read", "read_pmids"]

"""The failures that a caller may want to tell from a faulty store."""

from gutbrain.errors import GutbrainError


class NotFound(GutbrainError):
    """The store has no such concept, paper, claim or piece of evidence."""


class ReadOnly(GutbrainError):
    """The store cannot be changed."""

"""Pretrained encoders, from the Hugging Face hub or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers

from gutbrain.errors import GutbrainError


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Turn a failure to load a checkpoint into one line."""
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise GutbrainError(
            f"cannot load the checkpoint {name}; name another with --encoder ({cause})"
        ) from error


def load_encoder(name: str, kind: Any = transformers.AutoModel, **options: Any) -> tuple[Any, Any]:
    """The pretrained network, as the `transformers` class `kind`, and its tokenizer."""
    with fetching(name):
        config = transformers.AutoConfig.from_pretrained(name, **options)
        # A checkpoint that was tuned for other labels gets a new output layer.
        network = kind.from_pretrained(
            name, config=config, dtype="float32", ignore_mismatched_sizes=True
        )
        return network, transformers.AutoTokenizer.from_pretrained(name)


def longest_input(config: Any) -> int:
    """RoBERTa's family keeps two of its positions for itself."""
    return int(getattr(config, "max_position_embeddings", 514)) - 2

"""Which language model to ask, and how."""

from typing import Annotated

import msgspec

#: The only source of a key. Those that a user keeps for other services are never read.
KEY_VARIABLE = "GUTBRAIN_LLM_KEY"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    #: A Hugging Face name or a folder; with `url`, the server's name for the model.
    name: Annotated[str, msgspec.Meta(min_length=1)]
    #: The base of an OpenAI-compatible API. Without it, the model runs in this process.
    url: str | None = None
    #: Tokens of prompt and reply together. By default a local model's own, or 8,192.
    context: Annotated[int, msgspec.Meta(ge=128)] | None = None
    #: Seconds for one try of a request.
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 120.0
    tries: Annotated[int, msgspec.Meta(ge=1, le=20)] = 4

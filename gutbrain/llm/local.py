"""A Hugging Face model in this process: an encoder-decoder, a chat model or a plain one."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from gutbrain.errors import GutbrainError
from gutbrain.llm.decoding import Step, Vocabulary, Writer, spell
from gutbrain.llm.questions import Question, Reply, Rows
from gutbrain.model import combined, digest


class Local:
    def __init__(
        self, name: str, context: int | None = None, device: str = "cpu", dtype: str | None = None
    ) -> None:
        self._name, self._device = name, device
        if device == "cuda" and not torch.cuda.is_available():
            raise GutbrainError("--device cuda: torch finds no CUDA device on this machine")
        self._dtype = dtype or _fastest_dtype(device)
        with self._loading():
            self.config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
        stops = [self.tokenizer.eos_token_id]
        with suppress(OSError):
            more = transformers.GenerationConfig.from_pretrained(name).eos_token_id
            stops += more if isinstance(more, list) else [more]
        self._vocabulary = Vocabulary(self.tokenizer, [s for s in stops if s is not None])
        if not self._vocabulary.stops:
            raise GutbrainError(f"{name} is not a model that writes text")
        self._markers = re.compile("|".join(map(re.escape, self.tokenizer.all_special_tokens)))
        # T5 has no table of positions, so it can read more than it was trained on, if asked to.
        positions = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        wanted = context or positions or min(self.tokenizer.model_max_length, 8192)
        self._context = min(wanted, positions or wanted)
        self.room = self._context if self.config.is_encoder_decoder else self._context * 3 // 4
        self._lock = threading.RLock()

    @cached_property
    def identity(self) -> str:
        """A folder that is trained again, or a new revision on the hub, is another model."""
        if not Path(self._name).is_dir():
            return combined(self._name, self.config._commit_hash, self._dtype)
        files = sorted(path for path in Path(self._name).iterdir() if path.is_file())
        return combined(list(map(digest, files)), self._dtype)

    @cached_property
    def network(self) -> Any:
        """Loaded by the first question that the cache cannot answer."""
        kind: Any = transformers.AutoModelForCausalLM
        if self.config.is_encoder_decoder:
            kind = transformers.AutoModelForSeq2SeqLM
        with self._loading():
            network = kind.from_pretrained(
                self._name,
                dtype=self._dtype,
                use_safetensors=True,
                trust_remote_code=False,
            )
        return network.to(self._device).eval()

    def prompt(self, question: Question) -> list[int]:
        turns = question.turns(spell)
        if question.form.most > 1 and not question.examples:
            turns[0]["content"] += f"\nReply in the form: {spell((question.form.fields,) * 2)}"
        for turn in turns:  # An abstract's `</s>` is text, and must not end the turn.
            turn["content"] = self._markers.sub(lambda m: " ".join(m[0]), turn["content"])
        if chat := bool(self.tokenizer.chat_template):
            text = self.tokenizer.apply_chat_template(
                turns, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
        else:
            ends = {"user": "\nAnswer:\n", "assistant": "\n\n"}
            text = "".join(turn["content"] + ends[turn["role"]] for turn in turns)
        with self._lock:
            return list(self.tokenizer(text, add_special_tokens=not chat, verbose=False).input_ids)

    def target(self, rows: Rows) -> list[int]:
        """The tokens of a reply, to train on."""
        return [*self._vocabulary.encode([spell(rows)])[0], self._vocabulary.stops[0]]

    def size(self, question: Question) -> int:
        return len(self.prompt(question))

    def answer(self, question: Question) -> Reply:
        with self._lock, torch.inference_mode():
            return Writer(self._vocabulary, self._steps(self.prompt(question))).reply(question.form)

    def _steps(self, prompt: list[int]) -> Step:
        state: dict[str, Any] = {"use_cache": True}
        if self.config.is_encoder_decoder:
            state["encoder_outputs"] = self.network.get_encoder()(self._tensor(prompt))
            key, waiting = "decoder_input_ids", [self.config.decoder_start_token_id]
        else:
            state["logits_to_keep"] = 1
            key, waiting = "input_ids", prompt
        length = 0

        def step(written: list[int]) -> torch.Tensor:
            nonlocal waiting, length
            tokens, waiting = waiting + written, []
            length += len(tokens)
            if length > self._context:
                raise GutbrainError(f"{self._name}: a reply outgrew its {self._context} tokens")
            output = self.network(**{key: self._tensor(tokens)}, **state)
            state["past_key_values"] = output.past_key_values
            logits: torch.Tensor = output.logits[0, -1]
            return logits

        return step

    def _tensor(self, tokens: list[int]) -> torch.Tensor:
        return torch.tensor([tokens], device=self._device)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise GutbrainError(f"cannot load the LLM {self._name} ({cause})") from error


def _fastest_dtype(device: str) -> str:
    """On a GPU, the checkpoint's own. A CPU with bfloat16 is several times as fast in it."""
    if device == "cuda":
        return "auto"
    return "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"

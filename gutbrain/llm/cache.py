"""Replies on disk, a file each, so that a stopped job resumes and a repeated one costs nothing."""

import hashlib
import json
import os
import threading
from dataclasses import astuple
from pathlib import Path

import msgspec

from gutbrain.files import replacing
from gutbrain.llm.questions import BadReply, Question, Reply

#: Part of every file's name. Raise it when a back end words its prompts or decodes differently.
FORMAT_VERSION = 1

# A scratch file is named after the process, so its threads must take turns.
_writing = threading.Lock()


class Cache:
    def __init__(self, model: str) -> None:
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._folder, self._model = home / "gutbrain" / "llm", model

    def get(self, question: Question) -> Reply | None:
        """A damaged file counts as none, and the next reply replaces it."""
        try:
            reply = msgspec.json.decode(self._path(question).read_bytes(), type=Reply)
            question.form.check(reply.rows)
        except (FileNotFoundError, ValueError, msgspec.DecodeError, BadReply):
            return None
        return reply

    def put(self, question: Question, reply: Reply) -> None:
        with _writing, replacing(self._path(question)) as scratch:
            scratch.write_bytes(msgspec.json.encode(reply))

    def _path(self, question: Question) -> Path:
        asked = json.dumps([FORMAT_VERSION, self._model, astuple(question)])
        name = hashlib.sha256(asked.encode()).hexdigest()
        return self._folder / name[:2] / f"{name}.json"

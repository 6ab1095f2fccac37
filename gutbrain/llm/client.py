"""The interface that every method uses: a back end, behind the cache and the checks."""

from gutbrain.errors import GutbrainError
from gutbrain.llm.cache import Cache
from gutbrain.llm.questions import Backend, Question, Reply
from gutbrain.llm.settings import Settings


class LLM:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._cache = Cache(backend.identity)

    def fits(self, question: Question) -> bool:
        return self.backend.size(question) <= self.backend.room

    def ask(self, question: Question) -> Reply:
        """A reply in the question's form, or else a GutbrainError. A prompt is never cut."""
        if stored := self._cache.get(question):
            return stored
        if not self.fits(question):
            raise GutbrainError(
                f"a prompt of {self.backend.size(question)} tokens does not fit the LLM, which "
                f"has room for {self.backend.room}; use a model with a longer context"
            )
        reply = self.backend.answer(question)
        question.form.check(reply.rows)
        self._cache.put(question, reply)
        return reply


def open_llm(settings: Settings, device: str = "cpu") -> LLM:
    """`device` applies to a local model, which needs the train extra."""
    if settings.url is not None:
        from gutbrain.llm.server import Server

        return LLM(Server(settings))
    from gutbrain.llm.local import Local

    return LLM(Local(settings.name, settings.context, device))

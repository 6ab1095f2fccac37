"""One way to question a language model, whether it runs here or behind a URL."""

from gutbrain.llm.client import LLM, open_llm
from gutbrain.llm.questions import Form, Question, Reply, Rows, Slot
from gutbrain.llm.settings import Settings

__all__ = ["LLM", "Form", "Question", "Reply", "Rows", "Settings", "Slot", "open_llm"]

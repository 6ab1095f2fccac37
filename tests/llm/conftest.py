import pytest

from gutbrain.llm import server as backend
from tests.llm.servers import scripted


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test has its own stored replies. The downloaded models stay where they are."""
    from huggingface_hub.constants import HF_HOME

    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("GUTBRAIN_LLM_KEY", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(backend, "FIRST_PAUSE", 0.01)
    with scripted() as running:
        yield running


@pytest.fixture(scope="session")
def tiny_llm(tmp_path_factory):
    """The folder of an untrained `seq2seq`, `chat` or `plain` model, with a real tokenizer."""
    hf = pytest.importorskip("transformers", reason="needs the train extra")
    from functools import cache

    @cache
    def write(kind):
        hf.set_seed(0)
        folder = tmp_path_factory.mktemp(kind)
        if kind == "seq2seq":
            tokenizer = hf.AutoTokenizer.from_pretrained("google/flan-t5-small")
            sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 2}
            config = hf.T5Config(decoder_start_token_id=0, dropout_rate=0.0, **sizes)
            network = hf.T5ForConditionalGeneration(config)
        else:
            tokenizer = hf.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
            tokenizer.chat_template = tokenizer.chat_template if kind == "chat" else None
            config = hf.LlamaConfig(
                vocab_size=len(tokenizer),
                hidden_size=16,
                intermediate_size=32,
                num_hidden_layers=1,
                num_attention_heads=2,
                max_position_embeddings=1024,
            )
            network = hf.LlamaForCausalLM(config)
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return write

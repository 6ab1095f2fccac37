"""A few invented abstracts, and tiny untrained encoders with real tokenizers."""

import random
import re
from dataclasses import replace

from gutbrain.document import Document, Relation
from gutbrain.formats.organisers import write_annotated
from gutbrain.schema import LABELS, PREDICATES

TAXA = ["Akkermansia muciniphila", "Blautia", "Prevotella copri", "Roseburia"]
DISORDERS = ["anxiety", "major depression", "autism", "chronic pain"]
HOSTS = [("Mice", "animal"), ("Patients", "human"), ("Rats", "animal"), ("Children", "human")]
FILLER = "The effect was small (p<0.05), as for IL-6/TNF-α."
GLINER = ("gliner", "settings={hidden_size=64, window=24, max_width=3}")
_MARK = re.compile(r"\[(.+?)\|(.+?)\]")


def marked(id_, title, abstract, relations=()):
    """`[text|label]` marks a mention. A relation is (mention number, predicate, mention number)."""
    texts = {"title": title, "abstract": abstract}
    plain = (_MARK.sub(r"\1", text) for text in texts.values())
    document = Document(id_, *plain, annotator="expert_1")
    mentions = []
    for location, text in texts.items():
        for mark in _MARK.finditer(text):
            start = len(_MARK.sub(r"\1", text[: mark.start()]))
            mentions.append(document.mention(location, start, start + len(mark[1]), mark[2]))
    related = tuple(Relation(mentions[s], predicate, mentions[o]) for s, predicate, o in relations)
    return replace(document, mentions=tuple(mentions), relations=related)


def abstracts(first_id=1):
    documents = []
    for i, (taxon, disorder, (host, label)) in enumerate(zip(TAXA, DISORDERS, HOSTS, strict=True)):
        sentences = [
            f"[{host}|{label}] given [butyrate|chemical] improved.",
            f"Then <i>[{taxon}|bacteria]</i> eased [{disorder}|DDF].",
        ]
        # The second title has no annotations.
        title = "A short report." if i == 1 else "The [gut microbiota|microbiome] at work."
        n = int(i != 1)
        abstract = " ".join([FILLER] * (i % 3) + sentences + [FILLER] * (i % 2))
        relations = [(n + 1, "administered", n), (n + 2, "influence", n + 3)]
        documents.append(marked(str(first_id + i), title, abstract, relations))
    return documents


def salads():
    """The same mentions among shuffled words, so that a tiny model learns them in any context."""
    shuffler = random.Random(0)
    mentions = {f"[{m.text}|{m.label}]" for d in abstracts() for m in d.mentions}
    others = [
        *FILLER.split()[:-1],
        "Then",
        "given",
        "eased",
        "and",
        "improved",
        "🦠",
        "\u200b",
        "ACGT" * 9,
    ]
    documents = []
    for i in range(8):
        chosen = shuffler.sample(sorted(mentions), 6) + ["[Akkermansia muciniphila|bacteria]"] * 2
        text = " ".join(
            f"{' '.join(shuffler.sample(others, shuffler.randint(1, 2)))} {m}" for m in chosen
        )
        documents.append(marked(str(51 + i), "", f"{text}."))
    # The tests' own short sentences: they check offsets, not how well a tiny model generalises.
    last = "Then [Akkermansia muciniphila|bacteria] eased [anxiety|DDF]."
    texts = ["[Mice|animal] given [butyrate|chemical] improved.", last, f"\u200b {last}"]
    texts.append(f"{'ACGT' * 30} 🦠 {last}")
    return documents + [marked(str(71 + i), "", text) for i, text in enumerate(texts)]


def write_tier(corpus, tier, documents):
    path = corpus / "Annotations" / "Train" / f"{tier}_quality" / f"train_{tier}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as stream:
        write_annotated(documents, stream)
    return path


def write_encoder(folder, family, spread=0.02):
    """`wordpiece` is a BERT, `bpe` a RoBERTa, and `sentencepiece` a DeBERTa.

    `t5` and `bart` are generators.
    """
    import torch
    import transformers as hf
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    torch.manual_seed(0)
    if family in ("t5", "bart"):
        return _write_generator(folder, family)
    texts = [f"{d.title} {d.abstract}" for d in abstracts()] + [
        *LABELS,
        "disease, disorder or finding",
    ]
    special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
    words = sorted({word for text in texts for word in re.findall(r"\w+|\S", text)})
    letters = sorted(set("".join(words)))
    # The vocabularies are listed, not trained, since the trainers break ties at random.
    if family == "wordpiece":
        pieces = [*special, *words, *letters, *(f"##{letter}" for letter in letters)]
        vocabulary = {piece: i for i, piece in enumerate(dict.fromkeys(pieces))}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        kind = hf.BertConfig
    elif family == "bpe":
        stems = sorted({f"Ġ{w[:n]}" for w in words if w.isascii() for n in (1, 2, 3)}, key=len)
        pieces = [*special, *sorted(pre_tokenizers.ByteLevel.alphabet()), *stems]
        merges = [(stem[:-1], stem[-1]) for stem in stems]
        tokenizer = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, merges))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        kind = hf.RobertaConfig
    else:
        pieces = [*special, "▁", *letters, *(f"▁{word}" for word in words)]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        kind = hf.DebertaV2Config
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
    )
    roles = {f"{token[1:-1].lower()}_token": token for token in special}
    hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **roles).save_pretrained(folder)
    config = kind(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        pad_token_id=1,
        hidden_dropout_prob=0.05,
        initializer_range=spread,
    )
    network = hf.AutoModel.from_config(config)
    # Positions that training never reaches would otherwise add noise to the end of a long text.
    network.embeddings.position_embeddings.weight.data[50:] = 0
    network.save_pretrained(folder)
    return folder


def _write_generator(folder, family):
    """As with the real ones, T5 has sentinels and no Greek letters, and BART forbids repeats."""
    import transformers as hf
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    texts = [*(f"{d.title} {d.abstract}" for d in abstracts()), *LABELS, *PREDICATES, "%"]
    words = sorted({w for text in texts for w in re.findall(r"\w+|\S", text) if w.isascii()})
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *words, *(f"▁{word}" for word in words)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "$A </s>" if family == "t5" else "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    if family == "t5":
        tokenizer.add_special_tokens([f"<extra_id_{number}>" for number in range(3)])
    roles = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **roles).save_pretrained(folder)
    shared = {"vocab_size": tokenizer.get_vocab_size(), "d_model": 48, "pad_token_id": 1}
    if family == "t5":
        sizes = {"d_kv": 12, "d_ff": 64, "num_layers": 1, "num_heads": 4}
        config = hf.T5Config(
            **shared, **sizes, eos_token_id=2, decoder_start_token_id=1, dropout_rate=0.0
        )
    else:
        sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
        both = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
        config = hf.BartConfig(**shared, **both, dropout=0.0, init_std=0.1)
    network = hf.AutoModelForSeq2SeqLM.from_config(config)
    network.generation_config.no_repeat_ngram_size = 2
    network.save_pretrained(folder)
    return folder

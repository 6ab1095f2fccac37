"""The trained joint network as int8 ONNX graphs."""

import shutil
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic

from gutbrain.joint.onnx_parts import GRAPHS
from gutbrain.joint.pairs import MENTION_FEATURES, PAIR_FEATURES
from gutbrain.joint.spans import SPAN_FEATURES, WORD_FEATURES
from gutbrain.joint.weights import load_network


def export_graphs(source: Path, target: Path) -> None:
    network, tokenizer = load_network(source)
    states = torch.zeros(11, network.tags.in_features)
    words = {"ids": _ones(13), "features": _ones(13, WORD_FEATURES), "bounds": torch.arange(12)}
    spans = {"states": states, "ranges": _ones(7, 2), "features": _ones(7, SPAN_FEATURES)}
    pairs = {
        "states": states,
        "ranges": _ones(5, 2),
        "lists": _ones(5, 2),
        "mention_features": _ones(5, MENTION_FEATURES),
        "ends": _ones(7, 2),
        "gaps": _ones(7, 2),
        "features": _ones(7, PAIR_FEATURES),
    }
    parts = ((network.words, words), (network.spans, spans), (network.pairs, pairs))
    for name, (module, example) in zip(GRAPHS, parts, strict=True):
        quantize_dynamic(
            onnx_graph(module, example),
            target / name,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,  # On CPUs without VNNI, products of full bytes overflow.
        )
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"), pretty=False)
    for name in ("lexicon.json", "joint.json"):
        shutil.copy(source / name, target)


def _ones(*shape: int) -> torch.Tensor:
    return torch.ones(shape, dtype=torch.long)


def onnx_graph(module: torch.nn.Module, example: dict[str, torch.Tensor]) -> onnx.ModelProto:
    program = torch.onnx.export(
        module,
        kwargs=example,
        dynamic_shapes={name: {0: torch.export.Dim.DYNAMIC} for name in example},
        opset_version=23,  # The first with attention as one operator.
        verbose=False,
    )
    assert program is not None
    graph: onnx.ModelProto = program.model_proto
    # The exporter notes stack traces, with this machine's paths, all over the graph.
    del graph.graph.value_info[:], graph.graph.metadata_props[:]
    for part in (*graph.graph.node, *graph.graph.input, *graph.graph.output):
        del part.metadata_props[:]
    return graph

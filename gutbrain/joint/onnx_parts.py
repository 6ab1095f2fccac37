"""The exported network on onnxruntime, as the parts that decoding calls."""

from pathlib import Path

import onnxruntime

from gutbrain.joint.arrays import Array, Inputs, Part

GRAPHS = ("words.onnx", "spans.onnx", "pairs.onnx")


def onnx_parts(folder: Path) -> tuple[Part, Part, Part]:
    words, spans, pairs = (onnx_part(folder / name) for name in GRAPHS)
    return words, spans, pairs


def onnx_part(path: Path) -> Part:
    options = onnxruntime.SessionOptions()
    # One abstract per core is faster than all cores on one, and adds up in a fixed order.
    options.intra_op_num_threads = 1
    # Memory plans are cached per input shape, and nearly every window has its own.
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(
        path,
        options,
        providers=["CPUExecutionProvider"],
        # The fused kernel is slower than the two that it replaces, by a seventh of the encoder.
        disabled_optimizers=["SkipLayerNormFusion"],
    )

    def run(inputs: Inputs) -> Array:
        output: Array = session.run(None, inputs)[0]
        return output

    return run

"""From a trained joint model to one that runs on the plain install."""

import shutil
from pathlib import Path

import msgspec

from gutbrain.corpus.division import held_out_documents
from gutbrain.errors import GutbrainError
from gutbrain.files import replacing
from gutbrain.model import Manifest
from gutbrain.pipeline.kinds import open_model, train_extra
from gutbrain.pipeline.refit import HELD_OUT
from gutbrain.pipeline.train import digests, validation_scores


def export(source: Path, output: Path, corpus: Path, most_lost: float) -> Manifest:
    """Write the int8 ONNX twin of `source`, unless it scores worse on the validation split."""
    trained = Manifest.load(source)
    if (trained.recipe["model"], trained.runtime) != ("joint", "torch"):
        raise GutbrainError(f"{source}: only a joint model from `gutbrain train` can be exported")
    if output.exists() and any(output.iterdir()):
        raise GutbrainError(f"{output}: is not empty; remove it or change -o")
    trained.verify(source)
    held_out = held_out_documents(corpus, trained.validation_pmids)

    def measured(runtime: str, folder: Path) -> dict[str, float]:
        predicted = list(map(open_model("joint", runtime, folder, "cpu").annotate, held_out))
        return validation_scores(trained.thresholds, predicted, held_out)

    with replacing(output) as scratch, train_extra("exporting"):
        from gutbrain.joint.export import export_graphs

        scratch.mkdir()
        export_graphs(source, scratch)
        # A refit model's recorded scores are from before it learned these abstracts.
        refit = HELD_OUT in trained.files
        before = measured("torch", source) if refit else trained.scores
        scores = measured("onnx", scratch)
        for subtask, f1 in scores.items():
            if f1 < before[subtask] - most_lost:
                raise GutbrainError(
                    f"{source}: int8 lowers {subtask} F1 from {before[subtask]} to {f1}; "
                    "raise --most-lost to accept that"
                )
        if refit:
            shutil.copy(source / HELD_OUT, scratch)
            scores = trained.scores
        files = digests(scratch)
        manifest = msgspec.structs.replace(trained, runtime="onnx", scores=scores, files=files)
        manifest.save(scratch)
    return manifest

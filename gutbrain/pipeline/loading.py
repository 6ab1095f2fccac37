"""From a model folder to an extractor."""

from pathlib import Path

from gutbrain.model import Manifest
from gutbrain.pipeline.extractor import Extractor, allowed_cores
from gutbrain.pipeline.kinds import open_model

PACKAGED = Path(__file__).parents[1] / "packaged"


def load(
    model: str | Path | None = None, *, device: str = "cpu", workers: int | None = None
) -> Extractor:
    """The extractor for a trained folder; by default, for the model in the package.

    `device` applies to torch models. `workers` is how many abstracts are read at once.
    """
    folder = PACKAGED if model is None else Path(model)
    manifest = Manifest.load(folder)
    manifest.verify(folder)
    return Extractor(
        open_model(manifest.recipe["model"], manifest.runtime, folder, device),
        manifest.thresholds,
        manifest.fingerprint,
        manifest.description,
        # torch spreads one abstract over the cores by itself.
        workers or (allowed_cores() if manifest.runtime == "onnx" else 1),
    )

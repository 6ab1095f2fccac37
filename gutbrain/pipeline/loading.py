"""From a model folder to an extractor."""

from pathlib import Path

from gutbrain.model import Manifest
from gutbrain.pipeline.extractor import Extractor, allowed_cores

PACKAGED = Path(__file__).parents[1] / "packaged"


def load(
    model: str | Path | None = None, *, device: str = "cpu", workers: int | None = None
) -> Extractor:
    """The extractor for a trained folder; by default, for the model in the package."""
    from gutbrain.joint.model import JointModel
    from gutbrain.joint.weights import torch_parts

    folder = PACKAGED if model is None else Path(model)
    manifest = Manifest.load(folder)
    return Extractor(
        JointModel(folder, torch_parts(folder, device)),
        manifest.thresholds,
        workers or allowed_cores(),
    )

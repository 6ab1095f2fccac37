"""From the recipe `clear` and a corpus to a head's folder."""

import logging
from pathlib import Path

import msgspec

from gutbrain.crossdoc.clear import NETWORK, Card
from gutbrain.crossdoc.distant import by_year, future_bags, held_out, lessons, read_articles
from gutbrain.crossdoc.encoding import Encoder, Vectors
from gutbrain.crossdoc.examples import Settings
from gutbrain.crossdoc.metrics import best_threshold, measure
from gutbrain.ensemble.routing import PACKAGED
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import replacing
from gutbrain.model import digest
from gutbrain.pipeline.kinds import check_device, train_extra
from gutbrain.pipeline.loading import model_folder
from gutbrain.training.recipe import Recipe

log = logging.getLogger(__name__)

_TASKS = ("across", "within")


def train(recipe: Recipe, corpus: Path, output: Path, *, device: str = "cpu") -> Card:
    """Validate on the latest abstracts, then learn from them all."""
    with train_extra("training"):
        from gutbrain.crossdoc.learning import exported, learn
    if output.exists() and any(output.iterdir()):
        raise GutbrainError(f"{output}: is not empty; remove it or change -o")
    encoder = open_encoder(recipe, device)
    articles = read_articles(corpus)
    if recipe.last_year:
        articles, _ = by_year(articles, recipe.last_year)
    older, latest = held_out(articles)
    bags = future_bags(older, latest)
    vectors = Vectors(encoder, (article.abstract for article in articles))
    log.info("Learning from %d abstracts, to validate on the next %d.", len(older), len(latest))
    rounds = recipe.model_settings(Settings).rounds
    _, head = learn(recipe, *lessons(older, rounds, recipe.seed), vectors, device)
    verdicts = list(head.verdicts(bags, vectors))
    log.info("Learning from all %d.", len(articles))
    network, head = learn(recipe, *lessons(articles, rounds, recipe.seed), vectors, device)
    if recipe.encoder != PACKAGED:
        recipe = msgspec.structs.replace(recipe, encoder=str(Path(recipe.encoder).resolve()))
    with replacing(output) as scratch, train_extra("exporting"):
        scratch.mkdir()
        (scratch / NETWORK).write_bytes(exported(network, head.inputs(bags[:3], vectors)))
        card = Card(
            recipe=recipe,
            encoder_hash=encoder.fingerprint,
            network_hash=digest(scratch / NETWORK),
            graph=head.graph,
            training_abstracts=len(articles),
            validation=dict(measure(bags, verdicts, best_threshold(bags, verdicts))),
        )
        card.save(scratch)
    return card


def open_encoder(recipe: Recipe, device: str) -> Encoder:
    """The recipe's encoder, once all else that could be wrong with the recipe is ruled out."""
    recipe.model_settings(Settings)
    if recipe.model != "clear" or not recipe.tier_weights.keys() <= {*_TASKS}:
        raise UsageError(
            f"CLEAR's recipe has model = 'clear', and the tiers {' and '.join(_TASKS)}"
        )
    check_device(device)
    return Encoder(model_folder(recipe.encoder, Path()), device)

"""Level-by-level prediction, its verification, and the vote over a bag's paths."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Literal, NamedTuple

from gutbrain.crossdoc.bags import Bag, Verdict
from gutbrain.crossdoc.hcre import prompts
from gutbrain.crossdoc.hcre.tree import NO_RELATION, PACKAGED, Branch, first_level, load_tree
from gutbrain.llm import LLM, Settings, open_llm
from gutbrain.model import combined
from gutbrain.pipeline.kinds import train_extra

Strategy = Literal["flat", "tree", "verified"]

_ROUNDS = 4
# However unsure a choice is, its score must stay on its own side of one half.
_LEAST_SURE = 0.01


class Choice(NamedTuple):
    branch: Branch
    #: From 0 to 1.
    sure: float


@dataclass(frozen=True)
class Hcre:
    llm: LLM
    tree: Branch
    strategy: Strategy = "verified"

    @property
    def fingerprint(self) -> str:
        return combined(self.llm.backend.identity, self.llm.backend.room, self.tree, self.strategy)

    def score(self, bags: Sequence[Bag]) -> Iterator[Verdict]:
        return map(self._verdict, bags)

    def _verdict(self, bag: Bag) -> Verdict:
        """The most frequent relation over the paths, then the surest; none only if all say so."""
        level = first_level(self.tree, bag.legal)
        # Every strategy reads the same text.
        contexts = [prompts.context(bag, path, level, self.llm.fits) for path in bag.paths]
        relations = level[1].children
        if self.strategy == "flat":
            relations = tuple(map(Branch, bag.legal))
            level = level[0], *relations
        answers = [self.descend(context, level) for context in contexts]
        votes = defaultdict(list)
        for leaf, sure in answers:
            votes[leaf.name].append(sure)
        against = votes.pop(NO_RELATION, [])
        if votes:
            predicate = max(votes, key=lambda name: (len(votes[name]), sum(votes[name])))
            lead = sum(votes[predicate]) / len(answers)
        else:
            predicate, lead = self.descend(contexts[0], relations).branch.name, -fmean(against)
        leads = (sure if leaf.name == predicate else -sure for leaf, sure in answers)
        return Verdict(predicate, (1 + lead) / 2, tuple((1 + each) / 2 for each in leads))

    def descend(self, context: str, level: Sequence[Branch]) -> Choice:
        """The leaf that the LLM reaches from these options."""
        sureness = []
        while True:
            choose = self._verified if self.strategy == "verified" else self._predict
            branch, sure = choose(context, level)
            sureness += [max(sure, _LEAST_SURE)] * (len(level) > 1)
            if not (level := branch.children):
                return Choice(branch, geometric_mean(sureness or [1.0]))

    def _predict(self, context: str, options: Sequence[Branch]) -> Choice:
        by_name = {option.name: option for option in options}
        if len(by_name) == 1:
            return Choice(options[0], 1.0)
        reply = self.llm.ask(prompts.question(context, options))
        return Choice(by_name[reply.values[0]], math.exp(min(reply.confidence, 0.0)))

    def _verified(self, context: str, options: Sequence[Branch]) -> Choice:
        """A choice that two of three views reject is struck out, and the next one is tried."""
        left = 1.0  # The chance that the model gave to the options that remain.
        for _ in range(_ROUNDS):
            best, sure = self._predict(context, options)
            choice = Choice(best, left * sure)
            others = [option for option in options if option != best]
            if not others or self._upheld(context, options, best, others):
                break
            options, left = others, left * (1 - sure)
        return choice

    def _upheld(
        self, context: str, options: Sequence[Branch], best: Branch, others: Sequence[Branch]
    ) -> bool:
        if not any(option.children for option in options):
            return True
        second = self._predict(context, others).branch
        votes = (
            view is None or self._predict(context, view[0]).branch in view[1]
            for view in prompts.views(options, best, second)
        )
        return sum(votes) >= 2


def open_hcre(
    settings: Settings,
    tree: Path | None = None,
    strategy: Strategy = "verified",
    device: str = "cpu",
) -> Hcre:
    """Without `tree`, a fine-tuned folder uses the one that it learned, and other models ours."""
    learned = Path(settings.name) / PACKAGED.name
    branches = load_tree(tree or (learned if learned.is_file() else PACKAGED))
    with train_extra("a local LLM"):
        return Hcre(open_llm(settings, device), branches, strategy)

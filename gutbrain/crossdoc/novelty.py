"""Which concepts and pairs are worth a hypothesis: specific ones that no paper has together."""

import sqlite3
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from gutbrain.crossdoc.literature import Literature
from gutbrain.findings.disorders import VARIANT, group_named, group_of
from gutbrain.graph import names
from gutbrain.linking.terms import is_acronym, normalised

#: A name made of these alone, such as "chronic inflammatory diseases", is a heading, not a thing.
_VAGUE = frozenset(
    normalised("""
    abnormal abnormality activation acute affective age agent alteration altered animal antioxidant
    associated autoimmune axis bacteria bacterial barrier behavior behavioral beneficial bioactive
    blood body brain cell central change chronic CNS cognitive commensal community comorbidity
    complaint complex complication composition compound condition control cytokine damage deficit
    derived diet dietary differentially disability disease disorder disruption disturbance drug
    dysbacteriosis dysbiosis dysfunction dysregulation environmental enzyme expressed factor fecal
    flora food formulation function functional fungi gastrointestinal gene gram group gut health
    healthy hormone host human illness immune immunity impairment in individual infection infectious
    inflammation inflammatory intervention intestinal issue level low manifestation marker mediated
    mediator medication mental metabolic metabolite metabolome metal microbe microbial microbiome
    microbiota micronutrient mineral model molecule mood motor negative nervous neural neuroactive
    neurobehavioral neurochemical neurocognitive neurodegeneration neurodegenerative
    neurodevelopmental neuroinflammatory neurological neuronal neuropathology neuropsychiatric
    neuropsychological neurotransmitter non noncommunicable nonmotor nutraceutical nutrient of
    opportunistic organ participant pathogen pathogenic pathology patient people peptide peripheral
    phytochemical placebo plasma pollutant population positive pro problem process product
    progressive proinflammatory protein psychiatric psychological psychopathology region related
    response saline secondary serious serum severe species strain stress subject supplement
    supplementation symptom synaptic system systemic the therapeutic therapy tissue toxicant toxin
    tract treatment virus xenobiotic
    """).split()
)
#: "Depression" and "depressive" agree this far.
_STEM = 7
_MOST_NAMES = 12
_TEXT = """
    SELECT 1 FROM paper_text(?) t JOIN papers ON place = t.rowid WHERE NOT retracted LIMIT 1
"""


class Novelty:
    def __init__(self, database: sqlite3.Connection, literature: Literature) -> None:
        self._database = database
        self._literature = literature
        self.is_specific = cache(self._is_specific)
        self._names = lru_cache(4096)(self._read_names)
        self._family = lru_cache(4096)(self._read_family)

    def is_new(self, one: str, other: str) -> bool:
        """They are not one thing, nor a kind and its member; and no paper has both.

        The text is searched too, under every name, since an extractor misses mentions.
        """
        return not (
            self._are_akin(one, other)
            or not self._papers(one).isdisjoint(self._papers(other))
            or self._database.execute(
                _TEXT, (f"({self._search(one)}) AND ({self._search(other)})",)
            ).fetchone()
        )

    def _is_specific(self, concept: str) -> bool:
        node = self._literature.nodes[concept]
        words = normalised(node.name).split()
        if _VAGUE.issuperset(words):
            return False
        query = "SELECT uri FROM concepts WHERE id = ?"
        if self._database.execute(query, (concept,)).fetchone()[0]:
            return True
        # An unlinked term is often a list, an undefined short form or a variant of a known one.
        return not (
            {"and", "or"} & set(words)
            or is_acronym(node.name)
            or any(self._commoner(phrase, concept) for phrase in _phrases(names.key(node.name)))
        )

    def _commoner(self, key: str, concept: str) -> bool:
        """Whether more papers mention something else that has this name."""
        query = """
            SELECT 1 FROM names JOIN concepts ON id = concept
            WHERE key = ? AND id != ? AND papers >= ?
        """
        papers = len(self._literature.papers[concept])
        return bool(self._database.execute(query, (key, concept, papers)).fetchone())

    def _are_akin(self, one: str, other: str) -> bool:
        a, b = (self._literature.nodes[concept].name for concept in (one, other))
        return (
            other in self._family(one)
            or one in self._family(other)
            or not set(self._names(one)).isdisjoint(self._names(other))
            or not _stems(a).isdisjoint(_stems(b))
        )

    def _papers(self, concept: str) -> set[str]:
        papers = self._literature.papers
        return {pmid for member in self._family(concept) for pmid in papers.get(member, ())}

    def _search(self, concept: str) -> str:
        return " OR ".join(f'"{key}"' for key in self._names(concept)) or '""'

    def _read_family(self, concept: str) -> set[str]:
        """What a paper says of these, it says of the concept: taxa below it, and its variants."""
        group = group_named(self._literature.nodes[concept].name)
        return {
            *self._literature.kin(concept),
            *names.descendants(self._database, [concept]),
            *(self._variants.get(group.id, ()) if group else ()),
        }

    def _read_names(self, concept: str) -> list[str]:
        """Without the shortest, which could stand for anything."""
        query = "SELECT key FROM names WHERE concept = ? AND length(key) > 3 ORDER BY length(key)"
        return [key for (key,) in self._database.execute(query, (concept,))][:_MOST_NAMES]

    @cached_property
    def _variants(self) -> dict[str, list[str]]:
        """By group of disorders, the concepts that name it, such as "children with autism"."""
        found: dict[str, list[str]] = {}
        for node in self._literature.nodes.values():
            for variant in VARIANT.finditer(node.name.replace("’", "'")):
                found.setdefault(group_of(variant).id, []).append(node.id)
        return found


def _stems(name: str) -> set[str]:
    words = normalised(name).split()
    return {word[:_STEM] for word in words if word not in _VAGUE and len(word) > 4}


def _phrases(key: str) -> Iterator[str]:
    words = key.split()
    for first in range(len(words)):
        for past in range(first + 1, len(words) + 1):
            yield " ".join(words[first:past])

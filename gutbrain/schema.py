"""The GutBrainIE labels, predicates and domain-range table."""

LABELS = (
    "anatomical location",
    "animal",
    "bacteria",
    "biomedical technique",
    "chemical",
    "DDF",
    "dietary supplement",
    "drug",
    "food",
    "gene",
    "human",
    "microbiome",
    "statistical technique",
)

_HOSTS = ("human", "animal")
_MICROBES = ("bacteria", "microbiome")
_SUBSTANCES = ("chemical", "dietary supplement", "drug", "food")
_DOMAIN_RANGE = (
    (("anatomical location", "bacteria"), "located in", _HOSTS),
    (("chemical", "microbiome"), "located in", ("anatomical location", *_HOSTS)),
    (("bacteria",), "interact", ("bacteria", "chemical", "drug")),
    (("chemical", "DDF"), "interact", ("chemical",)),
    (("drug",), "interact", ("chemical", "drug")),
    (("bacteria", "chemical", "dietary supplement", "food"), "influence", ("DDF",)),
    ((*_MICROBES, *_SUBSTANCES), "change expression", ("gene",)),
    (("bacteria",), "part of", ("microbiome",)),
    (("chemical",), "part of", ("chemical",)),
    (("chemical",), "produced by", ("microbiome",)),
    (_SUBSTANCES, "impact", _MICROBES),
    (_SUBSTANCES, "administered", _HOSTS),
    (("DDF",), "strike", ("anatomical location",)),
    (("DDF",), "change abundance", _MICROBES),
    (("DDF",), "affect", ("DDF",)),
    (("DDF",), "is a", ("DDF",)),
    (("DDF",), "target", _HOSTS),
    (("drug",), "change effect", ("DDF",)),
    ((*_HOSTS, "microbiome"), "used by", ("biomedical technique",)),
    (("microbiome",), "is linked to", ("DDF",)),
    (("microbiome",), "compared to", ("microbiome",)),
)

PREDICATES = tuple(dict.fromkeys(predicate for _, predicate, _ in _DOMAIN_RANGE))

#: Every legal (subject label, predicate, object label).
TRIPLES = frozenset(
    (subject, predicate, object_)
    for subjects, predicate, objects in _DOMAIN_RANGE
    for subject in subjects
    for object_ in objects
)

"""Close variants of a disorder's name, as one group."""

import re
from dataclasses import replace

from gutbrain.linking.concept import Concept
from gutbrain.linking.terms import normalised

_LIKE = r"[- ]like(?: (?:behaviou?r|phenotype|symptom|state)s?)?"

#: Each group's name and its spellings. Where two match at one place, the first counts.
_GROUPS = {
    "Parkinson's disease": r"parkinson(?:'?s|s')?(?: diseases?)?|parkinsonian",
    "Alzheimer's disease": r"alzheimer(?:'?s)?(?: diseases?| dementia)?",
    "Huntington's disease": r"huntington(?:'?s)?(?: diseases?)?",
    "multiple sclerosis": r"multiple sclerosis",
    "amyotrophic lateral sclerosis": r"amyotrophic lateral sclerosis",
    "multiple system atrophy": r"multiple system atrophy",
    "REM sleep behaviour disorder": r"(?:rem|rapid.eye.movement(?: \(rem\))?).sleep "
    r"behaviou?r(?:al)? disorder",
    "dementia with Lewy bodies": r"dementia with lewy bodies|lewy body dementia",
    "neuromyelitis optica": r"neuromyelitis optica(?: spectrum disorders?)?",
    "myasthenia gravis": r"myasthenia gravis",
    "essential tremor": r"essential tremor",
    "mild cognitive impairment": r"mild cognitive impairment",
    "bipolar disorder": r"bipolar(?: i{1,2})?(?: affective)?(?: disorders?| depression)?",
    "postpartum depression": r"post-?(?:partum|natal) depress(?:ion|ive disorder)",
    "post-stroke depression": r"post[- ]?stroke depression",
    "post-stroke cognitive impairment": r"post[- ]?stroke cognitive impairment",
    "depression-like behaviour": rf"depress(?:ion|ive)(?:-? (?:and|or) anxiety)?{_LIKE}",
    "anxiety-like behaviour": rf"anxiety{_LIKE}",
    "depressive symptoms": r"depress(?:ive|ion) symptoms?|sub(?:threshold|clinical) depression",
    "depression": r"(?:major |unipolar )?(?:depressive disorders?|depression)"
    r"|depressed|depressive(?= patients| mice| rats)",
    "social anxiety disorder": r"social anxiety disorder",
    "anxiety": r"(?:generali[sz]ed )?anxiety(?: disorders?)?",
    "post-traumatic stress disorder": r"post[- ]?traumatic stress disorder",
    "obsessive-compulsive disorder": r"obsessive[- ]compulsive disorder",
    "schizophrenia": r"schizophreni(?:a|cs?)",
    "Tourette syndrome": r"tourette(?:'?s)?(?: syndrome| disorder)?",
    "autism spectrum disorder": r"autis(?:m|tic)(?: spectrum)?(?: disorders?)?",
    "attention deficit hyperactivity disorder": r"attention[- ]deficit(?:[-/ ]| and )"
    r"hyperactivity disorder",
    "anorexia nervosa": r"anorexia nervosa",
    "alcohol use disorder": r"alcohol(?:[- ]use disorders?|[- ]dependen(?:ce|t)|ism)",
    "methamphetamine use disorder": r"meth(?:amphetamine)?(?: \(\w+\))? "
    r"(?:use disorder|users?|abusers?|abuse)",
    "insomnia": r"insomnia(?: disorder)?",
    "sleep deprivation": r"(?:chronic |acute )?sleep[- ]depriv(?:ation|ed)",
    "obstructive sleep apnoea": r"obstructive sleep apno?ea(?:[- ]hypopno?ea)?(?: syndrome)?",
    "chronic fatigue syndrome": r"(?:myalgic encephalomyelitis ?/ ?)?chronic fatigue syndrome",
    "fibromyalgia": r"fibromyalgia(?: syndrome)?",
    "traumatic brain injury": r"traumatic brain injury",
    "spinal cord injury": r"spinal cord injury",
    "glioblastoma": r"glioblastoma(?: multiforme)?(?: brain tumou?rs?)?",
    "epilepsy": r"epilep(?:sy|tic)",
    "migraine": r"migraines?",
    "stroke": r"(?:ischa?emic )?stroke",
    "irritable bowel syndrome": r"irritable bowel syndrome",
    "inflammatory bowel disease": r"inflammatory bowel diseases?",
    "Crohn's disease": r"crohn(?:'?s)?(?: disease)?",
    "ulcerative colitis": r"ulcerative colitis",
    "rheumatoid arthritis": r"rheumatoid arthritis",
    "constipation": r"constipat(?:ion|ed)",
    "obesity": r"obes(?:ity|e)",
    "type 2 diabetes": r"type[- ](?:2|ii) diabet(?:es|ic)(?: mellitus)?",
}
#: For abstracts that use one without defining it.
USUAL_ABBREVIATIONS = {
    "AD": "Alzheimer's disease",
    "ADHD": "attention deficit hyperactivity disorder",
    "ALS": "amyotrophic lateral sclerosis",
    "ASD": "autism spectrum disorder",
    "IBD": "inflammatory bowel disease",
    "IBS": "irritable bowel syndrome",
    "MCI": "mild cognitive impairment",
    "MDD": "depression",
    "PD": "Parkinson's disease",
    "PTSD": "post-traumatic stress disorder",
}
#: An animal shows a behaviour, and cannot have the human diagnosis.
IN_ANIMALS = {
    "depression": "depression-like behaviour",
    "depressive symptoms": "depression-like behaviour",
    "anxiety": "anxiety-like behaviour",
}

_QUALIFIERS = re.compile(
    r"^(?:(?:isolated|idiopathic|severe|mild|moderate|early|advanced|active|primary|sporadic"
    r"|first-episode|de novo|newly diagnosed) )+",
    re.IGNORECASE,
)
_TITLE_CASE = re.compile(r"\b[A-Z][a-z]+\b(?!')")  # An eponym keeps its capital.
_BLAND = {"disease", "disorde", "symptom", "syndrom"}
_NAMES = list(_GROUPS)
_INITIALS = "abcdefghilmnoprstu"
VARIANT = re.compile(
    rf"\b(?=[{_INITIALS}])(?:{'|'.join(f'({p})' for p in _GROUPS.values())})\b", re.IGNORECASE
)


def group_of(variant: re.Match[str]) -> Concept:
    return group(_NAMES[(variant.lastindex or 0) - 1])


def group(name: str) -> Concept:
    return Concept(f"disorder:{normalised(name)}", None, name, "DDF", None, 1.0, "group")


def unqualified(concept: Concept) -> Concept:
    """For a disorder outside the groups: "severe dystonia" is dystonia."""
    name = _QUALIFIERS.sub("", concept.name) if concept.uri is None else concept.name
    name = _TITLE_CASE.sub(lambda word: word[0].lower(), name.replace("’", "'"))
    return replace(group(name), reason="term")


def is_variant(disorder: Concept, topic: Concept) -> bool:
    """Whether, in a paper on `topic`, this is only a shorter or a narrower way to name it."""
    if "-like" in disorder.name + topic.name:
        return False
    own, topical = (
        {word[:7] for word in normalised(c.name).split()} - _BLAND for c in (disorder, topic)
    )
    return bool(own and topical) and (own <= topical or (topical < own and not in_table(disorder)))


def in_table(disorder: Concept) -> bool:
    return disorder.reason == "group"


def group_named(term: str) -> Concept | None:
    """The group that a whole term is a variant of: "MDD" and "major depression" give one."""
    term = " ".join(term.replace("’", "'").split())
    variant = VARIANT.fullmatch(USUAL_ABBREVIATIONS.get(term.upper(), term))
    return group_of(variant) if variant else None

"""The part that each word of a sentence plays in a statement about abundance.

A role is one character, so that a sentence becomes a short string and its grammar a few
regular expressions. "Dorea was less abundant in ataxia than in controls" is `Tb-aiDviC`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gutbrain.linking.concept import Concept

TAXON, DISORDER, TREATMENT, UNKNOWN_GROUP, WORD = "TDtUw"

_INDUCERS = (
    r"MPTP(?:/p)?|rotenone|6-OHDA|paraquat|LPS|A53T|ASO|C?U?CMS|CUMS|CUS|CRS|CSDS|APP/PS1|5xFAD"
    r"|3xTg|SAMP8|BTBR|VPA|EAE|MCAO|Tg|transgenic|KO|knock-?out|stress(?:ed)?|susceptible"
)

#: Tried in order at each word. What has the role "" is passed over.
_VOCABULARY = (
    ("", r"(?:at|on|in) (?:the |both )?(?:phylum|class|order|family|genus|genera|species|OTU|ASV)"
         r"(?: and \w+)?[- ]levels?|case[- ]control(?:led)?|(?:treatment|drug|medication)[- ]"
         r"(?:na[iï]ve|free|resistant)|not only|more than \d+|control for"
         r"|after (?:\w+ ){0,3}(?:adjust|correct|controll|match)\w+"
         r"|(?:age|sex|gender)-(?:,? and \w+-)? ?(?:matched)?"
         r"|(?<=-)(?:associated|related|linked|induced|derived"
         r"|producing|reducing|lowering|promoting|like)|effect size|in (?:addition|general|total|summary)"
         r"|(?:high|low)(?=-)|long-term|enrichment analys[ie]s"),
    ("|", r"whereas|while|whilst|but(?! also)|however|although|though|conversely|meanwhile|yet"
          r"|(?:in|by) contrast(?! (?:to|with))|on the (?:other hand|contrary)"),
    ("/", r"which|suggesting|indicating|implying|thereby"),
    ("v", r"than|(?:as |when )?compared?(?: to| with)?|comparing|(?:in|by) (?:comparison|contrast)"
          r" (?:to|with)|relative to|versus|vs|with respect to|as opposed to|unlike"
          r"|(?:(?<=differed )|(?<=different ))from"),
    ("?", r"not? (?:statistically )?significantly(?! (?:differ|chang|alter))"
          r"|non-?significant(?:ly)?|insignificant(?:ly)?|trend\w*|tend(?:ed|s|ency)?|may"
          r"|might|could|would|whether|hypothesi[sz]\w+|marginally|numerically|inconsistent\w*"),
    ("=", r"(?:not?|nor|neither)(?: \w+ly)?(?: significant)? (?:differ|chang|alter)\w*|unchanged"
          r"|unaltered|(?:(?<=was )|(?<=were ))(?:similar|comparable)"),
    ("n", r"not?|neither|nor|never|none|failed|except"),
    ("C", r"(?:healthy|normal|neurotypical|unaffected|typically[- ]developing|sham|wild-?type)"
          r"(?: controls?)?|controls?|(?-i:HCs?|CON|Con|CTR?L?|NCs?|WT)|spouses?|siblings?"),
    ("L", r"without|non"),
    ("M", rf"(?:{_INDUCERS}|model)(?:[- ](?:treated|induced|exposed|lesioned|injected|exposure"
          r"|treatment|administration|injection|intoxicat\w+))?"),
    ("P", r"(?:in|out)?patients?|cases|sufferers"),
    ("E", r"(?:case|disease|study|experimental)(?= groups?)"),
    ("G", r"groups?|cohorts?|subjects?|individuals?|participants?|persons?|people|children|adults"
          r"|adolescents|women|men|volunteers|mice|mouse|rats?|monkeys|animals|counterparts|those"),
    ("t", r"treat(?:ments?|ed|ing)|administ\w+|supplement\w*|interventions?|therap(?:y|ies)"
          r"|(?:pro|pre|syn|anti|psycho)biotics?(?! (?:bacteri|gen|spec|taxa))|placebo|vehicle|FMT"
          r"|transplant\w*|recipients?|gavage\w*|diets?|fed|intake|consumption|ingestion"
          r"|(?:(?<=from )|(?<=to )|(?<=with )|(?<=than at )|(?<=to the ))baseline"
          r"|pre-?treat\w+|revers(?:e|es|ed|ing|al)|restor\w+|attenuat\w+|ameliorat\w+|alleviat\w+"
          r"|rescu\w+|normali[sz]\w+|prevent\w*|mitigat\w+|counteract\w*|receiv\w+|exercise"
          r"|medicat\w+|(?:re)?modulat\w+|regulat(?:ed|es?|ing)|improv(?:ed|es?)"),
    ("f", r"after|following"),
    ("+", r"increas\w+|higher|high(?:est)?|greater|more|enrich\w+|elevat\w+|over-?represent\w+"
          r"|over-?abundan\w+|overgrowth|expan(?:sion|ded)|rais(?:ed|es?)|rise|rose|up-?regulat\w+"
          r"|enhanc\w+|augment\w+|bloom|excess|larger|boost\w*|promot(?:ed|es?|ing)"
          r"|(?:pre)?dominated by|predominance"),
    ("-", r"decreas\w+|lower\w*|low(?:est)?|less(?:er)?|fewer|reduc(?:ed|es?|ing|tions?)|deplet\w+"
          r"|under-?represent\w+|diminish\w+|declin(?:ed|es?)|down-?regulat\w+|loss|drop(?:ped)?"
          r"|deficien\w+|lack|absen(?:t|ce)|smaller|paucity|suppress\w+|inhibit(?:ed|s|ing)?"),
    ("~", r"differ(?:ed|s|ent|ences?|entially|ential)?|alter(?:ed|s|ations?)|chang(?:ed|es?)"
          r"|shifts?|var(?:ied|iations?)"),
    ("r", r"correlat\w+|associat\w+|link(?:ed|s)?|relat(?:ed|ions?|ionships?)"),
    ("c", r"predict\w+|distinguish\w*|discriminat\w+|classif(?:ier|y|ying)|(?:bio)?markers?"),
    ("s", r"sever(?:e|er|ity)|scores?|scales?|symptoms?|progress\w+|duration|improvements?|risks?"
          r"|(?:sub|pheno)types?|subgroups?|stages?|(?:non-?)?respon(?:ders?|se)|remission|remitted"
          r"|advanced|worse\w*|over time|follow-up|longitudinal\w*"),
    ("a", r"abundan\w+|levels?|proportions?|counts?|amounts?|numbers?|prevalen\w+|populations?"
          r"|representation|loads?|frequen\w+|contents?|concentrations?|percentages?|quantit(?:y|ies)"
          r"|colonization|presence|growth|common"),
    ("x", r"diversity|richness|evenness|ratios?|index|indices|expression|pathways?|metabolites?"
          r"|genes?|acids?(?![-) ]+(?:\(\w+\)-?)? ?(?:produc|bacteri))|antibod\w+|activity"
          r"|infections?|production|metabolism|inflammation"
          r"|cytokines?|enterotypes?|functions?|permeability"),
    ("k", r"bacteri(?:a|um|al)|gen(?:us|era)|species|phyl(?:um|a)|famil(?:y|ies)|class(?:es)?"
          r"|orders?|tax(?:a|on)|microbes|members?|producers?|pathogens?|pathobionts?|OTUs?|ASVs?"),
    ("b", r"was|were|is|are|be|been|being|remain\w*|became|appear\w*"),
    ("h", r"ha[dsv]e?|having|show\w*|exhibit\w*|display\w*|harbou?r\w*|present(?:ed|s)|found|find"
          r"|observed?|reveal\w*"
          r"|described?|experienced|demonstrat\w+|detect(?:ed)?|identif(?:ied|y)|characteri[sz]ed"
          r"|indicated?|indicates|highlight\w*|contained|noted|seen|reported|confirmed|featured"),
    ("e", r"includ(?:ing|ed|es?)|such as|particularly|especially|specifically|notably|namely|mainly"
          r"|in particular|like|e\.g|i\.e|for example"),
    ("&", r"and|or|as well as|along with|together with|but also"),
    ("R", r"respectively"),
    ("B", r"between"),
    ("i", r"in|among|amongst|within|from|across|for"),
    ("o", r"of|belong(?:s|ing)? to"),
    ("y", r"with"),
    ("", r"the|an?|both|all|also|that|their|its|these|this|to|by|as|at|relative|\w+ly|significant"
         r"|marked|much|very|further|spp?|[a-z]|\d+|microbi(?:ota|ome|al)s?|gut|intestinal|fa?ecal"
         r"|fa?eces|stools?|samples?|matched|several|some|certain|other|we|our|overall"
         r"|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"),
)  # fmt: skip
_ROLES = [role for role, _ in _VOCABULARY]
_SIGNS = {";": "|", ",": ",", ":": "e", "(": "(", "[": "(", ")": ")", "]": ")", "+": TREATMENT}
_SCANNER = re.compile(
    rf"\b(?:{'|'.join(f'({words})' for _, words in _VOCABULARY)})\b|[^\W_]+|[;,:()\[\]+]",
    re.IGNORECASE,
)


class Token(NamedTuple):
    role: str
    start: int
    end: int
    concept: Concept | None = None


def scan(text: str, start: int, end: int) -> Iterator[Token]:
    for word in _SCANNER.finditer(text, start, end):
        role = _ROLES[word.lastindex - 1] if word.lastindex else _SIGNS.get(word[0], WORD)
        if role:
            yield Token(role, *word.span())

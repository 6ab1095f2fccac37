"""The words that deny or doubt a statement, for text in lower case. `stance` finds their scope."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(patterns)})(?![\w-])")


WORD = r"[\w'-]+ "
ADVERBS = r"(?:(?:\w+ly|yet|been|be|well|so far|still|also|very|even|to) )*"
VERB = (
    r"(?:is|are|was|were|has|have|had|did|does|do|can|could|may|might|remains?|showed|shows?"
    r"|seem(?:s|ed)?|appear(?:s|ed)?|led|leads?|plays?|fail(?:s|ed)?)\b"
)
RELATION = (
    r"(?:associations?|links?|relat(?:ion|ionship)s?|correlations?|connections?|interactions?"
    r"|interplay|causality|effects?|impacts?|influences?|roles?|efficacy|benefits?|contribution"
    r"|involvement|potential)"
)
CHANGE = r"(?:difference|change|alteration|shift|increase|decrease|reduction|improvement)s?"
RESULT = (
    r"(?:signific|differ|chang|alter|affect|associat|correlat|relat|link|increas|decreas|reduc"
    r"|improv|influenc|observ|found|detect|seen|evident|modif|var[yi]|effect|impact|predict)\w*"
)

DENIAL = _any(
    r"not|no|neither|none|never|cannot|\w+n['’]t|fail(?:s|ed|ing|ure)? to|unable to|ineffective",
    r"un(?:changed|affected|altered|related|correlated)|insignificant|non-?significant(?:ly)?",
    rf"(?:lack(?:s|ed)?|lack of|absence of|little|negligible) (?:{WORD})?{RELATION}",
    rf"without (?:any |\w+ly )?(?:(?:affect|alter|chang|influenc|modify|impact|caus)ing|{RESULT})",
    rf"(?:was|were|is|are|remained) {ADVERBS}(?:similar|comparable|independent of)",
)
#: These only look like denials.
NO_DENIAL = _any(
    r"not (?:been )?(?:only|just|solely|merely|every|least|limited|exclusively|all|surprising\w*"
    r"|necessarily|always)",
    rf"no (?:{WORD}){{0,3}}(?:cures?|treatments?|therap\w+|drugs?|biomarkers?|doubt|consensus)",
    r"(?:whether|with|if) or (?:not|without|no)|with and without|or no|or not|if not|no longer",
    r"(?<!is )(?<!are )not \w+ing|(?<=mice |rats )not|none of the (?:current|available)|no matter",
    r"previously (?:not|un\w+)|not previously|similar(?: to|ly)|no \d+",
    rf"(?:who|that|which|those) (?:{VERB} )?not (?:respond|meet|receiv|fulfil)\w*",
)
#: Nobody knows, which is a doubt even where it is worded as a denial.
OPEN = _any(
    r"not (?:\w+ly |yet |been |be |well )*(?=\w+(?:ed|n|d|r|ve)\b)(?:underst|known|clear|elucidat"
    r"|investigat|studied|explor|examin|tested|clarifi|establish|determin|characteri[sz]|defin"
    r"|decipher|evaluat|assess|reported|revealed|prove|confirm|describ|address|research|document"
    r"|conclusive|certain)\w*",
    r"un(?:clear|known|certain|explored|determined|resolved|defined|proven|derstudied|derexplored)",
    r"elusive|controversial|inconclusive|ambiguous|obscure|debated|(?:under|matter of) debate",
    r"(?:poorly|incompletely|rarely|less|insufficiently) (?:well )?(?:understood|known|\w+ed)",
    rf"(?:remains?|needs?|yet) to be {ADVERBS}\w+|little is known",
    rf"(?:is|are|remains?) {ADVERBS}(?:lacking|limited|scarce|sparse|needed|warranted|required)",
    rf"(?:no|few) (?:{WORD})?(?:stud(?:y|ies)|research|reports?|trials?)",
)

#: These hedge the verb that they go with.
MODAL = _any(
    r"may|might|could(?! not)|would|possibly|probably|potentially|perhaps|presumably",
    r"(?:thought|believed|presumed|suspected|supposed|purported) to|(?:appear|seem)(?:s|ed)? to",
    r"(?<!more )(?<!less )likely(?! via| due| through| by)",
)
#: After "we found that", "could" is only the past of "can".
ABILITY = re.compile(
    r"(\b(?:show|found|demonstrat|reveal|report|confirm|observ)\w* that\b.*?)could"
)
#: These hedge the noun that they go with.
PROSPECT = _any(
    rf"(?:potential|possible|putative|plausible)(?! (?:{WORD}){{0,2}}(?:mechanism|pathway)s?)",
    r"promis(?:e|ing)|candidates?",
)
#: These hedge the whole statement that follows.
SUPPOSITION = _any(
    r"suggest(?:s|ed|ing|ive)?|hypothes\w+|postulat\w+|speculat\w+|propos(?:e|es|ed)|posit",
    r"impl(?:y|ies|ying)|possibility|whether|possible that",
)
_ASKS = (
    r"(?:investigat|examin|explor|evaluat|assess|test|determin|analy[sz]|compar|elucidat|clarif)"
)
AIM = _any(
    r"aim(?:s|ed|ing)?|objectives?|purpose|goal|sought|set out|(?:explor|investigat|examin)ing",
    rf"(?:we|study|review|paper|article|work|trial|research) (?:(?!that ){WORD}){{0,2}}"
    rf"(?:{_ASKS}(?:[ey]?[sd]?|ed|ie[sd])|studied|looked at)(?! that)",
    rf"to (?:\w+ )?(?:{_ASKS}[ey]?|study)",
)
ASKED = re.compile(rf"\b(?:was|were|is|are|will be) {ADVERBS}(?:{_ASKS}\w*|studied)\b(?! with)")
#: To ask how something happens is to grant that it does.
HOW = re.compile(r"\b(?:how|mechanisms?|pathways?|patho\w+ underlying|a?etiology)\b")

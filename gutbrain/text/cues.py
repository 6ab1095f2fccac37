"""The words that deny or doubt a statement, for text in lower case."""

import re


def words(*patterns: str) -> re.Pattern[str]:
    """Any of these, as whole words."""
    return re.compile(rf"(?<![\w-])(?:{'|'.join(patterns)})(?![\w-])")


WORD = r"[\w'-]+ "
ADVERBS = r"(?:(?:\w+ly|yet|been|be|well|so far|still|also|very|even|to) ){0,4}"
#: Verbs that are seldom anything else. Others are told by their ending or their place.
VERB = (
    r"(?:is|are|was|were|has|have|had|did|does|do|can|could|may|might|will|would|remains?|showed"
    r"|shows?|seem(?:s|ed)?|appear(?:s|ed)?|led|leads?|plays?|fail(?:s|ed)?)\b"
)
RELATION = (
    r"(?:association|link(?:age)?|(?:inter)?relation(?:ship)?|correlation|connection|interaction"
    r"|interplay|causality|effect(?:iveness)?|impact|influence|role|efficacy|benefit|contribution"
    r"|involvement|potential|possibility|significance|function|use|application|ability|repercussion)s?"
)
CHANGE = r"(?:difference|change|alteration|shift|increase|decrease|reduction|improvement)s?"
RESULT = (
    r"(?:signific|differ|chang|alter|affect|associat|correlat|relat|link|increas|decreas|reduc"
    r"|improv|influenc|observ|found|detect|seen|evident|modif|var[yi]|effect|impact|predict"
    r"|reach)\w*"
)

DENIAL = words(
    r"not|no|neither|nor|none|never|cannot|\w+n['’]t|fail(?:s|ed|ing)? to|unable to|ineffective",
    r"unchanged|unaltered|un(?:affected|related|correlated)(?= (?:by|to|with|in|after)\b|[,.]| ?$)",
    r"insignificant|non-?significant(?:ly)?|(?:insufficient|lack of) evidence",
    rf"(?:lack(?:s|ed)?|lack of|absence of|little|negligible) (?:{WORD})?{RELATION}",
    rf"without (?:any |\w+ly )?(?:(?:affect|alter|chang|influenc|modify|impact|caus)ing|{RESULT})",
    rf"(?:was|were|is|are|remained) {ADVERBS}(?:absent|independent of|(?:similar|comparable)"
    r"(?:(?!(?: \w+){0,3} to\b)|(?=(?: \w+){0,5} (?:controls?|healthy|placebo)\b)))",
)
#: These only look like denials.
NO_DENIAL = words(
    r"not (?:been )?(?:only|just|solely|merely|every|least|limited|exclusively|all|surprising\w*"
    r"|necessarily|always|recommend\w*|uncommon|(?:be )?(?:ignored|overlooked|excluded|ruled out))",
    rf"no (?:{WORD}){{0,3}}(?:cures?|treatments?|therap\w+|drugs?|biomarkers?|doubt|consensus"
    r"|(?:adverse|side) (?:events?|effects?))",
    r"(?:whether|with|if|did|do) or (?:did |do )?(?:not|without|no)|with and without",
    r"or no|or not|if not|no matter|no \d+|previously (?:not|un\w+)|not previously",
    r"(?<!is )(?<!are )not \w+ing|none of the (?:current|available)",
    rf"who (?:{VERB} )?not|(?:that|which|those) (?:{VERB} )?not (?:respond|meet|receiv|fulfil)\w*",
)
#: Nobody knows, which is a doubt even where it is worded as a denial.
OPEN = words(
    r"(?:not|never) (?:\w+ly |yet |been |be |well |full ){0,4}(?=\w+(?:n|d|r|ve)\b)(?:underst|known"
    r"|clear|elucidat|investigat|studied|explor|examin|tested|clarifi|establish|determin|defin"
    r"|characteri[sz]|decipher|evaluat|assess|reported|revealed|prove|confirm|describ|address"
    r"|research|document|conclusive|certain)\w*",
    r"un(?:clear|known|certain|explored|determined|resolved|defined|proven|derstudied|derexplored)",
    r"elusive|controversial|inconclusive|ambiguous|obscure|debated|(?:under|matter of) debate",
    r"(?:poorly|incompletely|rarely|less|little|insufficiently) (?:well )?(?:understood|known"
    r"|studied|explored|investigated|characteri[sz]ed|defined|assessed|examined|reported)",
    rf"(?:remains?|needs?|yet) to be {ADVERBS}\w+|little is known|worth \w+ing",
    r"(?:needs?|requires?|warrants?) (?:further |more )?(?:exploration|investigation|study)",
    rf"(?:is|are|remains?) {ADVERBS}(?:lacking|limited|scarce|sparse)",
    rf"little attention|(?:no|few|lack of|paucity of) (?:{WORD})?"
    r"(?:stud(?:y|ies)|research|reports?|reviews?|trials?|data)",
)

#: These hedge the verb that they go with.
MODAL = words(
    r"may|might|(?:tend(?:s|ed)?|appear(?:s|ed)?|seem(?:s|ed)?) to",
    r"could(?! not| significantly| effectively| markedly| distinguish| discriminate"
    r"| differentiate)",
    r"(?:thought|believed|presumed|suspected|supposed|purported|said) to",
    r"(?:possibly|probably|potentially|perhaps|presumably|(?<!more )(?<!most )(?<!less )likely)"
    r"(?! via| due| through| by| mediated| fatal| harmful| pathogenic| toxic)",
)
#: After "we found that", "could" is only the past of "can".
FOUND = words(r"show(?:s|ed|n)?|found|(?:demonstrat|reveal|report|confirm|observ|indicat)\w* that")
#: These hedge the noun that they go with.
PROSPECT = words(
    r"(?:potentials?|possible|putative|plausible)"
    rf"(?! (?:{WORD}){{0,2}}(?:mechanism|pathway|pathogen|confound)\w*)",
    r"promis(?:e|ing)|candidates?|possibilit(?:y|ies)|(?:hypothesi[sz]|propos)ed",
)
#: These hedge the whole statement that follows.
SUPPOSITION = words(
    r"suggest(?:s|ed|ing|ive|ions?)?|hypothes\w+|(?:postulat|speculat|theori[sz])\w+|posits?",
    r"propos(?:e|es|ed|ing)(?! to| an?\b)|impl(?:y|ies|ying)|whether|(?:possible|likely) that",
    r"(?:investigate|determine|test|examine|assess|evaluate|explore|see|ask)[de]{0,2} if",
)
_ASKS = r"(?:investigat|examin|explor|evaluat|assess|test|determin|analy[sz]|compar|clarif)"
AIM = words(
    r"aim(?:s|ed)?(?! at)|(?:needed|required|warranted) to",
    r"objectives?|purpose|goal|sought|set out|searched",
    r"(?:explor|investigat|examin|evaluat|assess)ing",
    rf"(?:we|study|review|paper|article|work|trial|research) (?:(?!that ){WORD}){{0,2}}"
    rf"(?:{_ASKS}(?:[ey]?[sd]?|ed|ie[sd])|studied|looked at)(?! that)",
    rf"(?:to|should|will) (?:\w+ )?"
    rf"(?:{_ASKS}[ey]?|study|elucidate|address|confirm|verify|delineate)",
)
ASKED = re.compile(
    rf"\b(?:was|were|is|are|has|have|will) {ADVERBS}(?:{_ASKS}\w*|studied)\b(?! with)"
)
#: To ask how something happens is to grant that it does.
HOW = words(r"how|mechanisms?|pathways?|patho\w+ underlying|a?etiology|reasons?")

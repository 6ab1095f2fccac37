"""The words that bear on a statement about abundance, by role."""

_RANKS = "phylum|class|order|family|genus|genera|species|OTU|ASV"
_MODELS = (
    "MPTP(?:/p)?|rotenone|6-OHDA|paraquat|LPS|A53T|ASO|C?U?CMS|CUMS|CUS|CRS|CSDS|APP/PS1|5xFAD"
    "|3xTg|SAMP8|BTBR|VPA|EAE|MCAO|Tg|transgenic|stress(?:ed)?|susceptible|model"
)
_INDUCED = (
    r"treated|induced|exposed|lesioned|injected|exposure|treatment|administration|injection"
    r"|intoxicat\w+"
)

#: A role and its patterns, in which `_` stands for a space. At each word they are tried in this
#: order, in any letter case. What has the role "" is passed over.
VOCABULARY = (
    # Phrases that only look as if they had a role
    ("", rf"""
        (?:at|on|in)_(?:the_|both_)?(?:{_RANKS})(?:_and_\w+)?[-_]levels? case[-_]control(?:led)?
        (?:treatment|drug|medication)[-_](?:na[iï]ve|free|resistant) not_only
        (?:more|less|fewer)_than_(?:\d+|one|two|three) control_for
        after_(?:\w+_){{0,3}}(?:adjust|correct|controll|match)\w+
        (?:age|sex|gender)-(?:,?_and_\w+-)?_?(?:matched)?
        (?<=-)(?:associated|related|linked|induced|derived|like)
        (?<=-)(?:producing|reducing|lowering|promoting) effect_size
        non-?motor those(?=_of)
        in_(?:addition|general|total|summary) (?:high|low)(?=-) long-term enrichment_analys[ie]s
    """),
    # Contrast
    ("|", r"""
        whereas while whilst but(?!_also) however although though conversely meanwhile yet
        (?:in|by)_contrast(?!_(?:to|with)) on_the_(?:other_hand|contrary)
    """),
    # A remark on what went before
    ("/", r"which suggesting indicating implying thereby"),
    # Introduces the group compared against
    ("v", r"""
        than (?:as_|when_)?compared?(?:_to|_with)? comparing_(?:to|with)
        (?:in|by)_(?:comparison|contrast)_(?:to|with) relative_to versus vs with_respect_to
        as_opposed_to unlike (?:(?<=differed_)|(?<=different_))from
    """),
    # Introduces both groups: "comparing patients with controls"
    ("V", r"comparing"),
    # A difference that failed its test
    ("!", r"""
        not?_(?:statistically_)?significantly(?!_(?:differ|chang|alter)) (?:non-?|in)significant\w*
        not_(?:\w+_){0,2}significan(?:t|ce)(?!_(?:differ|chang|alter)) not_(?:surviv|withst)\w+
        no_longer disappeared p_*(?:>_*0?\.05|=_*0?\.(?:0[6-9]|[1-9]))\d*(?!\d|_*[×x*e])
    """),
    # Doubt
    ("?", r"""
        trend\w* tend(?:ed|s|ency)? may might could would whether
        hypothesi[sz]\w+ marginally numerically inconsistent\w*
    """),
    # No change
    ("=", r"""
        (?:not?|nor|neither)(?:_\w+ly)?(?:_significant)?_(?:differ|chang|alter)\w* unchanged
        unaltered (?:(?<=was_)|(?<=were_))(?:similar|comparable)
        (?:similar|comparable)(?=_*$|_(?:relative_)?(?:levels?|abundances?)_of)
    """),
    # Negation
    ("n", r"not? neither nor never none failed except"),
    # Controls
    ("C", r"""
        (?:healthy|normal|neurotypical|typically[-_]developing)(?:_controls?)?
        (?:unaffected|intact|sham|wild-?type)(?:_controls?)? controls?
        (?-i:HCs?|CON|Con|CTR?L?|NCs?|WT|C(?=_group)) (?:spouses?|siblings?)(?!_of)
        (?:vehicle|saline)(?:-\w+ed)?
    """),
    # Those who lack something
    ("L", r"without non"),
    # An animal model of a disorder
    ("M", rf"(?:{_MODELS})(?:[-_](?:{_INDUCED}))?"),
    # Cases
    ("P", r"(?:in|out)?patients? cases sufferers"),
    # Cases among people, though among animals perhaps the treated
    ("E", r"(?:case|disease|study|experimental|observation)(?=_groups?)"),
    # A group that is set apart by something else than the disorder
    ("U", r"""
        (?:mothers|fathers|parents|relatives|siblings|spouses|offspring)(?=_of) age?ing
        (?:(?<=\bin_)|(?<=\bin_the_))(?:men|women|males|females|elderly)(?!_with|_and) comorbid
        KO knock-?outs?
    """),
    # Any group
    ("G", r"""
        groups? cohorts? subjects? individuals? participants? persons? people children adults
        adolescents women men volunteers mice mouse rats? monkeys animals counterparts those
    """),
    # A treatment, or what one does
    ("t", r"""
        treat(?:ments?|ed|ing) administ\w+ supplement\w* interventions? therap(?:y|ies)
        (?:pro|pre|syn|anti|psycho)biotics?(?!_(?:bacteri|gen|spec|taxa)) placebo FMT
        transplant\w* recipients? gavage\w* diets? fed intake consumption ingestion
        (?:(?<=from_)|(?<=to_)|(?<=with_)|(?<=than_at_)|(?<=to_the_))baseline pre-?treat\w+
        revers(?:e|es|ed|ing|al) restor\w+ attenuat\w+ ameliorat\w+ alleviat\w+ rescu\w+
        normali[sz]\w+ prevent\w* mitigat\w+ counteract\w* receiv\w+ exercise medicat\w+
        (?:re)?modulat\w+ regulat(?:ed|es?|ing) improv(?:ed|es?) taking refeeding
        weight_(?:gain|restoration)
    """),
    # After a treatment, or after a disorder began
    ("f", r"after following"),
    # Up
    ("+", r"""
        increas\w+ higher high(?:est)? greater more(?!_divers|_than) enrich\w+ elevat\w+
        over-?represent\w+ over-?abundan\w+ overgrowth expan(?:sion|ded) rais(?:ed|es?) rise
        rose up-?regulat\w+ enhanc\w+ augment\w+ bloom excess larger boost\w*
        promot(?:ed|es?|ing) (?:pre)?dominated_by predominance gain(?=_of)
        (?:(?<=was_)|(?<=were_))(?:abundant|(?:pre)?dominant)(?=_in)
    """),
    # Down
    ("-", r"""
        decreas\w+ lower\w* low(?:est)? less(?:er)?(?!_divers|_than) fewer
        reduc(?:ed|es?|ing|tions?) deplet\w+ under-?represent\w+ diminish\w+ declin(?:ed|es?)
        down-?regulat\w+ loss drop(?:ped)? deficien\w+ lack absen(?:t|ce) smaller paucity
        suppress\w+ inhibit(?:ed|s|ing)?
    """),
    # Changed, in no stated direction
    ("~", r"""
        differ(?:ed|s|ent|ences?|entially|ential)? alter(?:ed|s|ations?) chang(?:ed|es?) shifts?
        var(?:ied|iations?)
    """),
    # Correlation
    ("r", r"correlat\w+ associat\w+ link(?:ed|s)? relat(?:ed|ions?|ionships?)"),
    # Classification
    ("c", r"""
        predict\w+ distinguish\w* discriminat\w+ differentiat(?:ed?|ing)
        classif(?:ier|y|ying) (?:bio)?markers?
    """),
    # Severity, subtype or course
    ("s", r"""
        sever(?:e|er|ity) scores? scales? symptoms? progress\w+ duration improvements? risks?
        (?:sub|pheno)types? subgroups? stages? (?:non-?)?respon(?:ders?|se) remission remitted
        advanced active (?<=-)onset worse\w* over_time follow-up
        longitudinal\w* (?<=at_)discharge
    """),
    # Abundance
    ("a", r"""
        abundan\w+ levels? proportions? counts? amounts? numbers? prevalen\w+ populations?
        representation loads? frequen\w+ contents? concentrations? percentages? quantit(?:y|ies)
        colonization presence growth common
    """),
    # Some other measure
    ("x", r"""
        diversity richness evenness ratios? index indices expression pathways? metabolites?
        genes? acids?(?![-)_]+(?:\(\w+\)-?)?_?(?:produc|bacteri)) antibod\w+ activity
        infections? production metabolism inflammation cytokines? enterotypes? functions?
        permeability Ig[AGM] titers? titres? peptides?
    """),
    # A rank, or microbes in general
    ("k", r"""
        bacteri(?:a|um|al) gen(?:us|era) species phyl(?:um|a) famil(?:y|ies) class(?:es)?
        orders? tax(?:a|on) microbes members? producers? pathogens? pathobionts? OTUs? ASVs?
    """),
    # Forms of "be"
    ("b", r"was were is are be been being remain\w* became appear\w*"),
    # Verbs of having and finding
    ("h", r"""
        ha[dsv]e? having show\w* exhibit\w* display\w* harbou?r\w* present(?:ed|s) found find
        observed? reveal\w* discover(?:ed)? report described? experienced demonstrat\w+
        detect(?:ed)? identif(?:ied|y) characteri[sz]ed indicated? indicates highlight\w*
        contained noted seen reported confirmed featured saw
    """),
    # Introduces examples
    ("e", r"""
        includ(?:ing|ed|es?) such_as particularly especially specifically notably namely mainly
        in_particular like e\.g i\.e for_example
    """),
    # Coordination
    ("&", r"and or as_well_as along_with alongside together_with but_also"),
    ("W", r"who"),
    ("R", r"respectively"),
    ("B", r"between"),
    ("i", r"in among amongst within from across for"),
    ("o", r"of belong(?:s|ing)?_to"),
    ("y", r"with"),
    # What a statement means the same without
    ("", r"""
        the an? both all also that their its these this to by as at relative \w+ly significant
        marked much very further spp? [a-z] \d+ microbi(?:ota|ome|al)s? gut intestinal fa?ecal
        fa?eces stools? GM samples? matched several some certain other we our overall two three
        four five six seven eight nine ten eleven twelve did do does notable noteworthy substantial
        remarkable considerable pronounced concomitant status
    """),
)  # fmt: skip

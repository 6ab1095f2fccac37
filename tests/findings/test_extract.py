"""The rules, on invented abstracts and on the corpus's hard cases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gutbrain
from gutbrain.corpus.division import held_out_documents
from gutbrain.document import Document
from gutbrain.findings.finding import HOSTS, SITES

STUDY = "We sequenced stool from 40 patients and 40 healthy controls (HC). "
MICE = "We gave MPTP to mice, and treated half of them with {inulin|dietary supplement}. "
TREATED = "Inulin alleviates Parkinson's disease in mice."
SIGNS = {"increased": "+", "decreased": "-", "unchanged": "="}


def signed(findings):
    return " ".join(f"{SIGNS[f.direction]}{f.taxon.name}" for f in findings if f.direction)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Dorea and Blautia were enriched whereas Rothia was depleted.", "+Dorea +Blautia -Rothia"),
        ("Patients had more Dorea and Blautia and less Rothia.", "+Dorea +Blautia -Rothia"),
        ("There was more Dorea and Blautia, and Rothia was reduced.", "+Dorea +Blautia -Rothia"),
        ("The abundance of Dorea increased, and that of Rothia decreased.", "+Dorea -Rothia"),
        (
            "<i>Dorea</i> (p < 0.01) and <i>Rothia</i> (p = 0.02) were lower in PD.",
            "-Dorea -Rothia",
        ),
        ("Six genera were increased in PD, including Dorea and Rothia.", "+Dorea +Rothia"),
        ("We saw fewer butyrate producers, such as Roseburia, in patients.", "-Roseburia"),
        ("Dorea, of the family Lachnospiraceae, was depleted in PD.", "-Dorea"),
        ("PD was associated with an increase in Dorea.", "+Dorea"),
        ("Dorea was higher in PD and correlated with severity.", "+Dorea"),
        ("Dorea did not differ between patients and controls.", "=Dorea"),
        ("Dorea was more abundant in controls.", "-Dorea"),
        ("Dorea was less abundant in HC than in PD.", "+Dorea"),
        ("Compared with patients, healthy controls had higher levels of Dorea.", "-Dorea"),
        ("Dorea was enriched in PD, while Rothia was enriched in HC.", "+Dorea -Rothia"),
        ("Dorea was higher in PD than in HC, and Rothia was higher in HC.", "+Dorea -Rothia"),
        ("We found higher Dorea in patients and higher Rothia in controls.", "+Dorea -Rothia"),
        ("In controls, Dorea was enriched and Rothia was depleted.", "-Dorea +Rothia"),
        ("The control group showed enrichment of Dorea.", "-Dorea"),
        ("Dorea was higher in the non-PD group.", "-Dorea"),
        ("Dorea was lower in patients with PD than in those without.", "-Dorea"),
        ("After adjusting for age, Dorea was lower in PD.", "-Dorea"),
        ("Dorea was higher in controls and Rothia in PD.", "-Dorea +Rothia"),
        ("PD was dominated by Dorea, whereas controls were dominated by Rothia.", "+Dorea -Rothia"),
        ("Dorea was abundant in PD, and Rothia was abundant in controls.", "+Dorea -Rothia"),
        ("Comparing the PD phenotypes with the control group, PD had more Dorea.", "+Dorea"),
        ("Two genera differed (Dorea and Rothia; both increased in PD).", "+Dorea +Rothia"),
        ("The genera included Dorea (increased) and Rothia (decreased).", "+Dorea -Rothia"),
        ("Patients had more Dorea alongside a notable loss of Rothia.", "+Dorea -Rothia"),
        ("Patients had more Dorea and similar Rothia.", "+Dorea =Rothia"),
        ("Neither Dorea nor Rothia differed between PD and controls.", "=Dorea =Rothia"),
        ("Controls were younger. 2 genera were higher, including Dorea.", "+Dorea"),
        ("Dorea, but not Rothia, was increased in PD.", "+Dorea"),
        ("Dorea was lower in PD (p = 1.2 × 10-4).", "-Dorea"),
        ("Dorea was lower in PD (p = 0.34).", ""),
        ("Although Dorea was lower in PD, this did not reach significance.", ""),
        ("Dorea was lower in PD, but this disappeared after correction.", ""),
        ("Dorea was either increased or decreased in PD.", ""),
        ("The decrease in Dorea was smaller in controls.", ""),
        ("Dorea had the highest abundance.", ""),
        ("Serum IgG against Helicobacter was elevated in patients.", ""),
        ("Dorea was not increased in PD.", ""),
        ("Dorea was lower in PD, but not significantly.", ""),
        ("Dorea tended to be lower in PD.", ""),
        ("Dorea may be increased in PD.", ""),
        ("Dorea and Rothia were increased and decreased in PD, respectively.", ""),
        ("Dorea and Rothia were highest in patients and controls, respectively.", ""),
        ("The Firmicutes/Bacteroidetes ratio was increased in PD.", ""),
        ("Patients had a lower ratio of Firmicutes to Bacteroidetes.", ""),
        ("Antibodies against Helicobacter were higher in PD.", ""),
        ("Helicobacter infection was more common in PD.", ""),
        ("Dorea was enriched in Finland.", ""),
    ],
)
def test_direction(read, sentence, expected):
    assert signed(read(STUDY + sentence)) == expected


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Dorea differed between patients and controls.", "case-control"),
        ("Dorea was positively correlated with motor scores.", "correlation"),
        ("Higher Dorea and lower Rothia were associated with worse symptoms.", "correlation"),
        ("An increase in Dorea was associated with improvement.", "correlation"),
        ("Dorea increased with age.", "correlation"),
        ("Patients with high Dorea had longer stays.", "correlation"),
        (
            "Less Dorea, a butyrate producer, was associated with PD non-motor symptoms.",
            "correlation",
        ),
        (
            "Higher anxiety was associated with lower richness, less Dorea and more Rothia.",
            "correlation",
        ),
        ("Lactobacillus reduced depression.", "intervention"),
        ("Kefir increased the abundance of Dorea in PD patients.", "intervention"),
        ("Dorea was increased in PD patients after treatment.", "intervention"),
        ("Dorea was higher in advanced PD than in early PD.", "other"),
        ("Dorea was lower in PD than in multiple system atrophy.", "other"),
        ("Dorea was lower in PD patients with constipation than in those without.", "other"),
        ("Dorea was lower in patients with {ataxia|DDF}.", "other"),
        ("Dorea distinguished patients from controls.", "other"),
        ("By Mendelian randomization, more Dorea raised the risk of PD.", "genetic"),
    ],
)
def test_only_cases_against_controls_give_a_direction(read, sentence, kind):
    assert {(f.kind, f.direction) for f in read(STUDY + sentence)} == {(kind, None)}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("MPTP-treated mice had more Dorea than control mice.", "+Dorea"),
        ("MPTP decreased Dorea, whereas inulin increased Rothia.", "-Dorea"),
        ("Dorea was reduced in the model group, which was reversed by inulin.", "-Dorea"),
        ("Inulin attenuated the increase of Dorea in PD mice.", ""),
        ("Compared with the model group, Dorea was enriched in the XY group.", ""),
        ("Inulin-treated PD mice had more Dorea.", ""),
        ("Dorea was increased.", ""),
    ],
)
def test_a_model_is_told_from_its_treatment(read, sentence, expected):
    findings = read(MICE + sentence, TREATED)
    assert signed(findings) == expected
    assert {f.host for f in findings} == {"mouse"}


@pytest.mark.parametrize(
    ("title", "abstract", "expected"),
    [
        ("Major depressive disorder.", STUDY + "Dorea was lower.", ["depression"]),
        ("A cohort.", STUDY + "Dorea was lower in the MDD group.", ["depression"]),
        ("Depression in mice.", "CUMS mice had less Dorea.", ["depression-like behaviour"]),
        ("Postpartum depression.", STUDY + "Dorea was lower.", ["postpartum depression"]),
        (
            "A cohort.",
            "We studied alcohol dependence (AD). Dorea was lower in AD than in controls.",
            ["alcohol use disorder"],
        ),
        (
            "A cohort.",
            "We studied {panic disorder|DDF} (PD). Dorea was lower in PD patients.",
            ["panic disorder"],
        ),
        (
            "Microbes in {isolated dystonia|DDF}.",
            STUDY + "Dorea was lower in patients.",
            ["dystonia"],
        ),
        (
            "A cohort.",
            STUDY + "Dorea was lower in patients with autism and ADHD.",
            ["autism spectrum disorder", "attention deficit hyperactivity disorder"],
        ),
        (
            "Postpartum depression.",
            STUDY + "Dorea was lower in depressed women.",
            ["postpartum depression"],
        ),
        (
            "Bipolar disorder with a major depressive episode.",
            STUDY + "Dorea was lower.",
            ["bipolar disorder"],
        ),
        (
            "Microbes in {dystonia|DDF}.",
            STUDY + "Dorea was lower in patients with {cervical dystonia|DDF}.",
            ["dystonia"],
        ),
        ("{Helicobacter Gastritis|DDF}.", STUDY + "Dorea was lower.", ["helicobacter gastritis"]),
        ("{Gut dysbiosis|DDF} in meditation.", STUDY + "Dorea was lower.", []),
    ],
)
def test_disorder(read, title, abstract, expected):
    assert [f.disorder.name for f in read(abstract, title)] == expected


def test_variants_share_a_concept_that_a_behaviour_does_not(read):
    titles = ("Major depression.", "Depressive disorder.", "Depression-like behaviour.")
    major, other, behaviour = (read(STUDY + "Dorea was lower.", t)[0].disorder for t in titles)
    assert major == other
    assert major.id != behaviour.id


def test_host_and_site_go_with_the_clause(read):
    findings = read(
        STUDY + "Dorea was enriched in the saliva of patients, while Rothia was depleted in stool. "
        "In PD mice, Blautia was lower."
    )
    assert [(f.taxon.name, f.host, f.site) for f in findings] == [
        ("Dorea", "human", "oral"),
        ("Rothia", "human", "gut"),
        ("Blautia", "mouse", "gut"),
    ]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{genera Dorea and Rothia|bacteria}", [("Dorea", "genus"), ("Rothia", "genus")]),
        ("{Firmicutes|bacteria}", [("Bacillota", "phylum")]),
        ("Dorea longicatena", [("Dorea longicatena", "species")]),
        ("{Lachnospiraceae|bacteria} UCG-004", [("Lachnospiraceae UCG-004", None)]),
        ("{Prevotella_9|bacteria}", [("Prevotella 9", None)]),
        ("{Lachnospiraceae Blautia|bacteria}", [("Blautia", "genus")]),
        ("{Several taxa|bacteria}", []),
        ("{Bacteria|bacteria}", []),
        ("{Candida albicans|bacteria}", []),
    ],
)
def test_taxa(read, marked, expected):
    findings = read(f"{STUDY}{marked} were enriched in PD.")
    assert [(f.taxon.name, f.taxon.rank) for f in findings] == expected


def test_what_others_found_is_secondhand(read):
    abstract = (
        f"Dorea is increased in PD. Alistipes is reduced. {MICE}MPTP mice had less Rothia. "
        "Previous studies have shown that Blautia is depleted in PD."
    )
    assert [(f.taxon.name, f.host, f.secondhand) for f in read(abstract, TREATED)] == [
        ("Dorea", "human", True),
        ("Rothia", "mouse", False),
        ("Blautia", "human", True),
    ]
    assert read(STUDY + "Dorea was lower.", publication_types=("Review",))[0].secondhand
    assert read(STUDY + "A meta-analysis showed less Dorea in PD.")[0].secondhand
    assert read("PD is common. " * 5 + "Dorea is reduced in PD.")[0].secondhand


def test_a_finding_quotes_the_sentence_that_names_its_disorder(read):
    abstract = STUDY + "<i>Dorea</i> was lower."
    (finding,) = read(abstract)
    stated, named = finding.sentences
    assert abstract[finding.span.start : finding.span.end] == "Dorea"
    assert abstract[stated.start : stated.end] == "<i>Dorea</i> was lower."
    assert named.location == "title"


@pytest.fixture(scope="module")
def hard_cases(corpus, read):
    pmids = "29249803 31248424 32557853 33499229 33692356 35798742 39458270".split()
    return {document.id: read(document) for document in held_out_documents(corpus, pmids)}


@pytest.mark.parametrize("pmid", ["29249803", "33499229", "39458270"])
def test_treatments_subtypes_and_improvements_in_the_corpus(hard_cases, pmid):
    assert hard_cases[pmid]
    assert signed(hard_cases[pmid]) == ""


def test_directions_in_the_corpus(hard_cases):
    assert signed(hard_cases["31248424"]).endswith("+Parabacteroides -Prevotella")
    assert signed(hard_cases["32557853"]).startswith("+Akkermansia +Catabacter +Akkermansiaceae -R")
    assert signed(hard_cases["33692356"]) == (
        "+Lactobacillus +Akkermansia +Bifidobacterium -Lachnospiraceae -Faecalibacterium"
    )
    assert [(f.direction, f.site) for f in hard_cases["35798742"]] == [("increased", "oral")]


def test_other_subjects_yield_nothing(shared, read):
    articles = gutbrain.read(shared / "pubmed" / "pubmed-balloongui-set.nbib")
    results = list(gutbrain.load(links=False, workers=1)(articles))
    assert len(results) == 75
    assert [f for result in results for f in read(result.accepted("ner"))] == []


PIECES = st.sampled_from(
    "Dorea Rothia Firmicutes/Bacteroidetes PD MDD HC controls patients mice higher lower was were "
    "in of than and but whereas not without non- after which associated with increased the ratio "
    "respectively MPTP group , . ; ( ) [ + : <i> </i> 16S İ _ \n".split(" ")
)


@given(st.lists(PIECES, max_size=8), st.lists(PIECES, max_size=50))
def test_any_text_gives_well_formed_findings(read, title, abstract):
    document = Document("1", " ".join(["PD patients", *title]), " ".join(["Dorea", *abstract]))
    for finding in read(document):
        sentence = finding.sentences[0]
        assert sentence.location == finding.span.location
        assert sentence.start <= finding.span.start < sentence.end
        assert document.text(finding.span.location)[finding.span.start] in "DRFB"
        assert finding.direction is None or finding.kind == "case-control"
        assert finding.host in (*HOSTS, None)
        assert finding.site in (*SITES, None)


@given(st.permutations(["Dorea", "Rothia", "Blautia", "Alistipes"]), st.integers(1, 3))
def test_naming_the_controls_turns_every_direction_round(read, taxa, cut):
    first, second = " and ".join(taxa[:cut]), ", ".join(taxa[cut:])
    cases, controls = (
        signed(read(f"{STUDY}{first} were higher and {second} were lower in {group}."))
        for group in ("patients", "controls")
    )
    assert cases.split() == [f"{'+-'[n >= cut]}{taxon}" for n, taxon in enumerate(taxa)]
    assert controls == cases.translate(str.maketrans("+-", "-+"))

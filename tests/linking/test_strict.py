"""The graph's policy."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.errors import UsageError
from gutbrain.linking.strict import StrictLinker
from gutbrain.linking.taxonomy import URI
from gutbrain.schema import LABELS


@pytest.mark.parametrize(
    ("label", "terms"),
    [
        ("DDF", ["Parkinson's disease", "Parkinson disease", "Parkinson’s Disease", "Parkinson's"]),
        ("DDF", ["major depressive disorder", "major depression", "MDD"]),
        ("microbiome", ["gut microbiota", "intestinal microbiome", "Gut Flora"]),
        ("chemical", ["TNF-α", "TNF-alpha", "tumour necrosis factor-α"]),
        ("chemical", ["IL-6", "IL6", "interleukin-6"]),
        ("animal", ["rats", "Rat", "Sprague-Dawley rats"]),
    ],
)
def test_spellings_of_one_thing_share_a_node(concept, label, terms):
    (uri, _), *others = {(c.uri, c.name) for c in (concept(term, label) for term in terms)}
    assert uri and not others


@pytest.mark.parametrize(
    ("label", "terms"),
    [
        ("animal", ["rats", "mice", "rodents", "germ-free mice"]),
        (
            "chemical",
            ["IL-6", "IL-10", "IL-1", "IL-1β", "IL-16", "IL-1α", "claudin-2", "claudin-7"],
        ),
        ("chemical", ["butyrate", "sodium butyrate", "vitamin D", "vitamin B", "CD4+", "CD4-"]),
        ("DDF", ["depression", "major depression", "depression-like behavior", "anxiety"]),
        ("DDF", ["type 1 diabetes", "type 2 diabetes", "diabetes", "IBS", "IBS-D", "IBD"]),
        ("microbiome", ["microbiota", "gut microbiota", "oral microbiota"]),
        ("human", ["children", "offspring"]),
    ],
)
def test_different_things_never_share_one(concept, label, terms):
    assert len({concept(term, label).id for term in terms}) == len(terms)


def test_the_corpuss_errors_do_not_reach_the_graph(concept):
    assert concept("rats", "animal").uri == f"{URI}10116"
    assert concept("Actinobacteria").rank == "phylum"
    # The inventories' only "Depression" is a hollow in a surface.
    assert concept("depression", "DDF").uri.endswith("D003863")


def test_an_abbreviation_means_what_its_abstract_says(concept):
    for long in ("alcohol dependence", "Alzheimer's disease", "Aardvark dreams"):
        assert concept("AD", "DDF", f"In {long} (AD).").id == concept(long, "DDF").id
    assert concept("AD", "DDF").uri is None
    assert concept("MDD", "DDF", "In mild diarrhoeal disease (MDD).").uri is None


def test_an_unknown_term_keeps_a_node_of_its_own(concept):
    unknown = concept("Zorbic <i>disorders</i>", "DDF")
    assert (unknown.uri, unknown.name, unknown.reason) == (None, "Zorbic disorders", "unlinked")
    assert concept("zorbic disorder", "DDF").id == unknown.id
    assert concept("zorbic disorder", "food").id != unknown.id


@pytest.mark.parametrize(
    ("term", "taxid", "rank", "reason"),
    [
        ("Akkermansia", 239934, "genus", "name"),
        ("<i>Akkermansia muciniphila</i>", 239935, "species", "name"),
        ("Lactobacillus spp.", 1578, "genus", "name"),
        ("f__Lachnospiraceae", 186803, "family", "name"),
        ("the genus Blautia", 572511, "genus", "name"),
        ("Firmicutes", 1239, "phylum", "former name"),
        ("Lactobacillus reuteri", 1598, "species", "former name"),
        ("L. reuteri", 1598, "species", "abbreviated genus"),
        ("E.coli", 562, "species", "abbreviated genus"),
        ("Lactobacillus rhamnosus GG", 47715, "species", "strain"),
        ("E. coli Nissle 1917", 562, "species", "strain"),
        ("Bifidobacterium longum subsp. infantis 35624", 216816, "species", "strain"),
    ],
)
def test_taxa(concept, term, taxid, rank, reason):
    found = concept(term)
    assert (found.uri, found.rank, found.reason) == (f"{URI}{taxid}", rank, reason)


@pytest.mark.parametrize(
    "term",
    [
        "Akkermansia municiphila",
        "Lactobacillus imaginarius",
        "Lachnospiraceae NK4A136 group",
        "Prevotella 9",
        "Clostridium sp. BR31",
        "Escherichia-Shigella",
        "Escherichia coli Shigella",
        "Bacteroides fragilis Toxin",
        "unclassified Lachnospiraceae",
        "gut bacteria",
        "B. longum and B. breve",
        "P. faecalis",
    ],
)
def test_what_is_not_surely_one_taxon_stays_unlinked(concept, term):
    assert concept(term).uri is None


def test_the_abstract_settles_an_initial_or_a_strains_code(concept):
    assert concept("S. aureus").name == "Staphylococcus aureus"
    assert concept("S. aureus", context="Streptomyces grew.").name == "Streptomyces aureus"
    given = "Mice got Lactobacillus plantarum PS128."
    assert concept("PS128", "dietary supplement", given).name == "Lactiplantibacillus plantarum"
    assert concept("PS128", context="Mice were given PS128.").uri is None


def test_lineage_and_synonyms(strict, concept):
    species = strict.taxon("Lactobacillus reuteri")
    assert [(c.rank, c.name) for c in strict.lineage(species.id)] == [
        ("genus", "Limosilactobacillus"),
        ("family", "Lactobacillaceae"),
        ("order", "Lactobacillales"),
        ("class", "Bacilli"),
        ("phylum", "Bacillota"),
        ("domain", "Bacteria"),
    ]
    assert "Lactobacillus reuteri" in strict.synonyms(species.id)
    assert "5-HT" in strict.synonyms(concept("serotonin", "chemical").id)
    assert not strict.lineage("DDF:x") and not strict.synonyms("DDF:x")


def test_an_edition_limits_the_concepts(concept, index, strict):
    only = StrictLinker(2025)
    editions = {entry.uri: entry.editions for entry in index.entries}
    assert editions[concept("patients", "human").uri] == [2026]
    assert 2025 in editions[concept("patients", "human", linker=only).uri]
    assert only.fingerprint != strict.fingerprint
    with pytest.raises(UsageError, match="unknown edition 2024"):
        StrictLinker(2024)


@given(st.text(min_size=1, max_size=30), st.sampled_from(LABELS))
def test_any_text_gets_a_node(concept, term, label):
    found = concept(term, label)
    assert found.id == found.uri or found.id.startswith(f"{label}:")

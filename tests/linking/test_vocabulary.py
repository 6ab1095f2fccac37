import pytest

from gutbrain.errors import GutbrainError
from gutbrain.linking.strict import StrictLinker
from gutbrain.linking.vocabulary import Term, Vocabulary, read_vocabulary

OBO = r"""format-version: 1.4
idspace: MY https://example.org/my/

[Term]
id: MONDO:0000001
name: zorbic disease ! a comment
synonym: "\"zorb\" syndrome" EXACT []
synonym: "fever" BROAD []

[Term]
id: MY:2
name: quux

[Term]
id: MY:3
name: old
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


@pytest.fixture
def save(tmp_path):
    def write(text, name="terms.tsv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def test_obo_gives_current_terms_and_exact_synonyms(save):
    assert read_vocabulary(save(OBO, "terms.txt")) == [
        Term(
            "http://purl.obolibrary.org/obo/MONDO_0000001", "zorbic disease", ('"zorb" syndrome',)
        ),
        Term("https://example.org/my/2", "quux"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "uri\tname\tsynonyms\nx:1\tzorb, acute\tZ1|zorbitis\n",
        "x:1\tzorb, acute\tZ1 | zorbitis",
        "\ufeffTerms\r\n\r\nSynonyms;Notes;ID;Label\r\nZ1|zorbitis;new;x:1;zorb, acute\r\n;;;\r\n",
        'uri,name,synonyms\n"x:1","zorb,\nacute","Z1|zorbitis"\n',
    ],
)
def test_a_table_however_it_was_saved(save, text):
    assert read_vocabulary(save(text)) == [Term("x:1", "zorb, acute", ("Z1", "zorbitis"))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no concepts here"),
        ("uri\tname\nx:1\ta\nzorb\tb\n", "line 3: 'zorb' is not a URI"),
        ("uri\tname\nx:1\t\n", "line 2: x:1 has no name"),
        ("uri\tname\tlabel\nx:1\ta\tillness\n", "line 2: the label 'illness'"),
        ('x:1\ta\nx:2\t"b\nx:3\tc\n', "line 2: a quotation mark is not paired"),
        ("uri,name\nx:1,zorb, acute\n", "line 2 has too many cells"),
    ],
)
def test_a_fault_is_named(save, text, message):
    with pytest.raises(GutbrainError, match=f"terms.tsv: {message}"):
        read_vocabulary(save(text))


def test_which_concept_a_term_means(save):
    first = save("x:1\tzorb\tblip|CAT\nx:2\tquux\tblip|zorb\nx:3\tfrob\t\tFood\n")
    vocabulary = Vocabulary([first, save("y:1\tquux\ny:2\tfrob\n", "more.tsv")])
    expected = {"Zorbs": "x:1", "quux": "x:2", "frob": "y:2", "CAT": "x:1"}
    assert {term: vocabulary.find(term, "DDF").uri for term in expected} == expected
    assert vocabulary.find("frob", "food").uri == "x:3"
    assert vocabulary.find("blip", "DDF") is None and vocabulary.find("cat", "DDF") is None


def test_in_the_graph_it_comes_before_all_but_the_taxonomy(save, concept, strict):
    linker = StrictLinker(vocabularies=[save("x:1\tdepression\tlow mood\nx:2\tBlautia\tyeast\n")])
    assert concept("depression", "DDF", linker=linker).uri == "x:1"
    assert concept("yeast", linker=linker).uri == "x:2"
    assert concept("Blautia", linker=linker).rank == "genus"
    assert "low mood" in linker.synonyms("x:1") and linker.fingerprint != strict.fingerprint

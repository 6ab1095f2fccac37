"""The manual's examples, each page's in order, in a folder that holds the files they name."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from gutbrain.cli import app
from gutbrain.corpus.splits import official_splits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need a network, a trained model, the whole corpus or one paper, or never end. Their options
# are checked here, and their own tests run them.
UNRUNNABLE = re.compile(
    r"gutbrain (fetch-pubmed|train|serve|corpus download|build-\w+|link-benchmark|ensemble fit)"
    r"|Transport|--scheduler|--model|--llm|12345678|open_llm|Articles/|corpora/"
)
TEXTS = [
    "Akkermansia, Lactobacillus, Lachnospiraceae and Bifidobacterium were increased in patients "
    "with Parkinson's disease (PD) compared with healthy controls.",
    "Faecalibacterium was decreased in patients with major depressive disorder (MDD) compared "
    "with healthy controls. Akkermansia alleviated depression in mice.",
    "Lactobacillus rhamnosus reduced depression and anxiety in mice. Butyrate eased depression.",
]


def blocks(page):
    return re.findall(r"```(sh|console|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def pipelines(block):
    """Each line that calls gutbrain, as the arguments of the programs that it pipes together."""
    for line in block.replace("\\\n", " ").splitlines():
        line = line.removeprefix("$ ")
        if re.search(r"(^|\| )gutbrain ", line):
            yield line, [shlex.split(part, comments=True) for part in line.split(" | ")]


def call(*arguments, stdin=None):
    result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, (arguments, result.output)
    return result.stdout


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    medline = "\n".join(f"PMID- {n}\nTI  - A study.\nAB  - {t}\n" for n, t in enumerate(TEXTS, 1))
    exports = "export.nbib pubmed-export.nbib pubmed.txt baseline/1.nbib updates/2.nbib"
    contents = dict.fromkeys(exports.split(), medline) | {
        "zotero.ris": f"TY  - JOUR\nTI  - Another.\nAB  - {TEXTS[0]}\nER  - \n",
        "mondo.obo": "format-version: 1.2\n\n[Term]\nid: MONDO:0005180\nname: Parkinson disease\n",
    }
    articles = {
        id_: {"title": "A study.", "abstract": TEXTS[2]} for id_ in official_splits()["test"]
    }
    contents["articles_test.json"] = json.dumps(articles)
    for name, content in contents.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in ("articles", "articles_dev", "papers"):
            call("corpus", "convert", "export.nbib", "-o", f"{name}.json")
        for name in ("ner", "tm-re"):
            call(
                "run", "articles_test.json", "--subtask", name, "-o", f"{name[:3].strip('-')}.json"
            )
        call("run", "articles.json", "--subtask", "all", "-o", "dev.json")
        for name in ("predictions", "ours", "theirs", "cleanr", "a", "b", "c"):
            shutil.copy("dev.json", f"{name}.json")
        call("graph", "build", "articles.json", "-o", "corpus.db")
        for name in ("graph", "papers", "new"):
            shutil.copy("corpus.db", f"{name}.db")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.stem)
def test_the_examples_run(page, files, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    for language, block in blocks(page):
        if language == "python":
            if "import spacy" in block:
                pytest.importorskip("spacy", reason="needs spaCy, from the train extra")
            imports = "\n".join(re.findall(r"^(?:from|import) .*", block, re.MULTILINE))
            exec(imports if UNRUNNABLE.search(block) else block, {})
            assert page.stem != "python" or "influence" in capsys.readouterr().out
            continue
        for line, programs in pipelines(block):
            piped = None
            for program, *arguments in programs:
                if program == "echo":
                    piped = " ".join(arguments)
                elif UNRUNNABLE.search(line) or page.stem == "results":
                    check_options(arguments)
                else:
                    piped = call(*arguments, stdin=piped)


def check_options(arguments):
    command = get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
    assert {word for word in arguments if re.match(r"--?[a-z]", word)} <= known


def test_links_between_pages_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []

"""The explorer in real Chromium, as people use it."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.test_pages import ABSTRACT, MEDLINE

CONFLICT = "Dorea in Parkinson's disease: 2 increased, 1 decreased; conflict"


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser, client):
    """On the map. The test fails on any error in the console, or any request to elsewhere."""
    home, faults = str(client.base_url), []
    page = browser.new_page(base_url=home)
    page.on("console", lambda said: said.type == "error" and faults.append(said.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda asked: asked.url.startswith(home) or faults.append(asked.url))
    page.goto("/")
    yield page
    page.close()
    assert faults == []


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the Tab key does not reach {target}")


def test_from_the_map_to_a_claim_to_its_abstract(page):
    cell = page.get_by_role("link", name=CONFLICT)
    expect(cell).to_have_text("▲2 ▼1")
    cell.click()
    expect(page.locator(".increased .piece")).to_have_count(2)
    page.get_by_role("link", name="Parkinson's disease change abundance Dorea").click()
    piece = page.locator(".for .piece").first
    expect(piece.locator("mark")).to_have_text(["Parkinson's disease", "Dorea"])
    left, right = (page.locator(f".side.{side}").bounding_box() for side in ("for", "against"))
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    piece.locator(".cite a").click()
    expect(page.locator(".abstract mark")).to_have_text(["Parkinson's disease", "Dorea"])
    title = page.get_by_role("heading", level=1)
    expect(title).to_have_text('<script>document.title="run"</script> Dorea and CO2 "><img src=x>')
    expect(title.locator("i")).to_have_text("Dorea")
    expect(title.locator("sub")).to_have_text("2")
    assert page.title().startswith("<script>")


def test_switches_live_in_the_url_and_in_the_download(page):
    page.get_by_label("Host").select_option("mouse")
    page.get_by_role("button", name="Show").click()
    page.wait_for_url("**/?*host=mouse*")
    page.reload()
    expect(page.get_by_role("rowheader")).to_have_text(["Roseburia genus"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    _, row = download.value.path().read_text("utf-8").splitlines()
    assert row.startswith("Roseburia,genus,Parkinson's disease,1,0,1")


def test_search_a_claim_and_reject_its_evidence_by_keyboard(page, served):
    tab_to(page, page.get_by_role("combobox", name="Search"))
    page.keyboard.type("inul")
    expect(page.locator("#completions li")).to_have_text(["Inulindietary supplement · 5 papers"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/concept?*")
    tab_to(page, page.locator("a.statement"))
    page.keyboard.press("Enter")
    page.wait_for_url("**/claim?*")
    expect(page.locator("#counts")).to_contain_text("1 against")
    tab_to(page, page.locator(".against .piece").first.get_by_role("button", name="Reject"))
    page.keyboard.press("Enter")
    expect(page.locator("#counts")).to_contain_text("0 against")
    expect(page.locator(".against .piece")).to_be_focused()
    expect(page.locator(".side.rejected blockquote")).to_contain_text("did not ease")
    assert [(row["pmid"], row["verdict"]) for row in served.verdicts()] == [("102", "rejected")]
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect(page.locator("#counts")).to_contain_text("1 against")
    assert served.verdicts() == []


def test_rejecting_a_finding_ends_a_conflict_on_the_map(page):
    page.get_by_role("link", name=CONFLICT).click()
    page.locator(".decreased .piece").first.get_by_role("button", name="Reject").click()
    expect(page.get_by_role("status")).to_contain_text("Rejected")
    page.go_back()
    expect(page.get_by_role("link", name="Dorea in")).to_have_text("▲2")


def test_paste_a_text_and_drop_an_export(page):
    page.get_by_role("link", name="Annotate").click()
    page.get_by_label("Abstract").fill(ABSTRACT)
    page.get_by_role("button", name="Annotate").click()
    expect(page.locator(".abstract mark", has_text="anxiety")).to_be_visible()
    page.wait_for_load_state()
    dragged = page.evaluate_handle(
        """text => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([text], "export.nbib"));
            return dragged;
        }""",
        MEDLINE,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dragged})
    expect(page.locator("article .title")).to_have_text(["First trial.", "Second trial."])


def test_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    paths = "/ /findings /concept?id=PD /paper?pmid=106 /search?q=d /hypotheses /annotate /api"
    for path in paths.split():
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path

"""The web page, in a real headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import kbvqa

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("install Chromium to test the web page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A phone's screen. The test fails if a script does, or if the page asks another host for anything."""
    faults = []
    with browser.new_context(viewport={"width": 390, "height": 800}) as context:
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        opened.on("dialog", lambda dialog: dialog.accept())
        yield opened
        assert opened.evaluate("document.documentElement.scrollWidth") <= 390
    assert faults == []


def open_page(page, address):
    page.goto(address)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def ask(page, question):
    page.locator("#ask-form summary").click()
    page.get_by_label("Prior").select_option("none")
    page.locator("#ask-form summary").click()
    page.get_by_label("Question").fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#result")).to_contain_text(question)


def test_ask_switch_a_fact_off_and_ask_again(page, url, store, cat, lesson, count_answers):
    uploads = []
    page.on("request", lambda request: request.url.endswith("/api/photos") and uploads.append(request))
    open_page(page, url)
    page.locator("#file").set_input_files(cat)
    ask(page, lesson.question)
    expect(page.locator("#answer")).to_have_text("cat")
    expect(page.locator("#picture img")).to_be_visible()
    shown, recorded = page.locator(".verdict").inner_text(), count_answers()

    switch = page.locator("#result li", has_text="zorblat").get_by_role("switch")
    switch.click()
    expect(page.locator("#what-if")).to_be_visible()
    assert page.locator(".verdict").inner_text() != shown
    assert len(kbvqa.audit("neighbourhood", concept=lesson.fact.target, store=store)) == 1
    switch.click()
    expect(page.locator("#what-if")).to_be_hidden()
    assert (page.locator(".verdict").inner_text(), count_answers()) == (shown, recorded)

    ask(page, "Is it <img src=x> or <b>bold</b>?")
    assert len(uploads) == 1
    page.get_by_role("link", name="Answers").click()
    expect(page.locator("#history summary").first).to_contain_text("<img src=x> or <b>bold</b>")
    page.locator("#history summary").nth(1).click()
    expect(page.locator("#history details[open]")).to_contain_text(lesson.fact.id)


def test_a_dropped_file_that_is_no_image_leaves_the_example_chosen(page, url):
    open_page(page, url)
    page.get_by_role("button", name="coffee").click()
    expect(page.locator("#preview")).to_be_visible()
    dropped = page.evaluate_handle(
        "() => { const data = new DataTransfer(); data.items.add(new File(['text'], 'notes.txt')); return data }"
    )
    page.locator("#drop").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator("#message")).to_contain_text("notes.txt is not an image")
    ask(page, "What is in the cup?")


def test_add_a_fact_see_it_in_the_graph_and_retract_it(page, url, store):
    open_page(page, f"{url}/#facts")
    for label, text in {"Subject": "Wug", "Relation": "IsA", "Target": "<i>bird</i>"}.items():
        page.get_by_label(label).fill(text)
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#graph .centre")).to_contain_text("wug")
    page.locator("#graph a text", has_text="<i>bird</i>").click()
    expect(page.locator("#graph .edge")).to_contain_text("← IsA")
    page.get_by_role("button", name="Retract").click()
    expect(page.locator("#graph")).to_contain_text("No fact names")
    assert kbvqa.audit("neighbourhood", concept="wug", store=store) == []


def test_run_an_audit_and_copy_its_cypher_behind_a_token(page, guarded):
    address, token = guarded
    page.goto(f"{address}/#audits")
    field = page.get_by_label("needs its token")
    field.fill("wrong")
    field.press("Enter")
    expect(field).to_have_attribute("placeholder", "That token was refused")
    field.fill(token)
    field.press("Enter")
    page.locator("#audit-name").select_option("loads")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#audit-rows")).to_contain_text("wordnet")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_text().startswith("load_id,")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#message")).to_contain_text("Copied")
    queries = {query.name: query.text for query in kbvqa.audits()}
    assert page.evaluate("navigator.clipboard.readText()") == queries["loads"]

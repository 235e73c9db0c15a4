"""report.html in Chromium, opened from a file."""

import csv
import re
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import dcse_dist
from tests.items.logs import clinic, write_csv
from tests.results.browser import data_of
from tests.trials import past

pytestmark = pytest.mark.slow
VIEWS = ["overview", "event", "event?q=sentenced", "rules", "scripts", "compare", "timeline", "method"]
FORMULA = '=HYPERLINK("x") & <b>#1?'


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    page.complaints = []
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or page.complaints.append(request))
    page.on("console", lambda message: page.complaints.append(message.text))
    page.on("pageerror", lambda error: page.complaints.append(error.stack))
    expect.set_options(timeout=30_000)
    return page


@pytest.fixture
def visit(tab):
    """Loads a run's page anew. The page may neither complain nor request anything."""

    def load(run, view="", width=1200):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto("about:blank")
        tab.goto(f"{(run / 'report.html').as_uri()}#{view}")
        tab.wait_for_selector("body[data-view]")
        return tab

    yield load
    complaints, tab.complaints = tab.complaints, []
    assert complaints == []


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Its wards differ, and one of its activities looks like a formula."""
    folder, rows = tmp_path_factory.mktemp("log"), clinic(300)
    for row in rows:
        row["activity"] = FORMULA if (row["activity"], row["ward"]) == ("Triage", "north") else row["activity"]
    dcse_dist.run(write_csv(folder / "log.csv", rows), folder / "run", items="log", quiet=True)
    return folder / "run"


def show(page, view):
    page.evaluate("view => new Promise(done => { onhashchange = () => setTimeout(done); location.hash = view })", view)


def saved(page):
    with page.expect_download() as download:
        page.click("#view button")
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_each_arrow_opens_its_own_count_and_passages(visit, trials):
    page, edges = visit(trials.run, "scripts"), dcse_dist.open_run(trials.run).table("script_edges").to_pylist()
    arrows = [edge for edge in edges if edge["kind"] == "sequence" and edge["script_id"] == 0]
    assert len(arrows) >= 5
    for edge in arrows:
        page.locator(f".edge[title^='{edge['x_phrase']}, then {edge['y_phrase']}']").first.press("Enter")
        expect(page.locator("dialog[open] h2")).to_have_text(f"{edge['x_phrase']} → {edge['y_phrase']}")
        assert f"in {edge['n_happened']} of 320 documents" in page.inner_text("dialog .lead")
        verbs = [past(edge[f"{side}_event"].split()[0]) for side in "xy"]
        assert page.locator("dialog mark").all_text_contents() == verbs * 3
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_be_hidden()


def test_a_fork_holds_its_two_events_side_by_side(visit, trials):
    card = visit(trials.run, "scripts").locator(".script").first
    fork = card.locator(".fork").bounding_box()
    one, other = (card.locator(".node", has_text=verb).bounding_box() for verb in ("convicted", "acquitted"))
    assert one["y"] == other["y"] > fork["y"]
    assert all(fork["x"] < box["x"] < box["x"] + box["width"] < fork["x"] + fork["width"] for box in (one, other))


def test_an_address_gives_its_view_anew_and_back_the_one_before(visit, trials):
    page = visit(trials.run, "scripts")
    page.locator(".node", has_text="X is questioned").first.click()
    page.locator("#next .counted .count").first.click()
    page.locator("dialog figcaption a").first.click()
    expect(page.locator("dialog figcaption a").first).to_have_text("Hide what surrounds it")
    text, view = page.inner_text("body"), page.url.partition("#")[2]
    assert page.locator("dialog blockquote").first.inner_text().count("§") > 2
    assert page.locator("dialog cite").first.inner_text().startswith("case-")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    assert page.inner_text("#view h2") == "X is questioned"
    page.go_back()
    expect(page.locator("#view h2")).to_have_text("Scripts")
    assert visit(trials.run, view).inner_text("body") == text


def test_the_search_understands_words_as_query_does(visit, finished, trials):
    page = visit(finished.run)
    for text in ("falls ill", "fell ill.", "He FELL ill", "X falls ill"):
        show(page, "overview")
        page.fill("#find", text)
        expect(page.locator("#view h2")).to_have_text("X falls ill")
        assert page.locator("#view .notice").count() == 0
    page.fill("#find", "she didn't sleep")
    expect(page.locator("#view h2")).to_have_text("X does not sleep")
    page = visit(trials.run, "event?q=arrested")
    assert page.inner_text("#view h2") == "X is arrested"
    assert "X is questioned" in page.locator("#next .title").all_text_contents()
    page.fill("#find", "it's $(rare)")
    expect(page.locator("#view .notice")).to_contain_text("does not occur, or is too rare")
    assert shlex.split(page.inner_text("#view .command")) == ["dcse", "query", "RUN", "it's $(rare)"]


def test_an_event_shows_all_of_its_rules(visit, trials):
    page = visit(trials.run, "event?e=sentence+X&next=1&before=1")
    for left in reversed(range(page.locator(".more").count())):
        page.locator(".more a").first.click()
        expect(page.locator(".more")).to_have_count(left)
    rules = dcse_dist.open_run(trials.run).table("rules").to_pylist()
    rules = [rule for rule in rules if rule["strength"] > 0 or rule["background"]]
    own = {rule["rule_id"] for rule in rules if "sentence X" in (rule["x_event"], rule["y_event"])}
    assert set(re.findall(r"open=rule\+(\w+)", page.inner_html("#view"))) == own
    assert len(own) > 2


def test_two_values_stand_side_by_side_open_their_passages_and_are_saved_as_shown(visit, trials):
    page = visit(trials.run, "compare")
    assert page.locator("#view h3").all_text_contents() == ["Typical of “she”", "Typical of “he”"]
    page.select_option("#choose-by", "region")
    expect(page.locator("#view h3")).to_have_text(["Typical of “north”", "Typical of “south”"])
    assert [row["phrase"] for row in saved(page)] == page.locator(".claim .title bdi").all_text_contents() == ["X skis"]
    page.click(".claim .count")
    expect(page.locator("dialog mark")).to_have_text(["skied"] * 2)


def test_controls_match_what_is_shown(visit, finished):
    page = visit(finished.run, "rules")
    page.locator("#words").press_sequentially("ill -> died")
    expect(page.locator(".claim .title")).to_have_text(["X falls ill → X dies"])
    page.click("nav >> text=Events")
    page.fill("#find", "wept")
    page.click("nav >> text=Rules")
    expect(page.locator("#view h2")).to_have_text("Rules")
    assert (page.input_value("#words"), page.input_value("#find")) == ("", "")
    page.go_back()
    expect(page.locator("#find")).to_have_value("wept")
    page.go_back()
    page.go_back()
    expect(page.locator("#words")).to_have_value("ill -> died")
    assert page.locator(".claim").count() == 1


def test_a_claim_with_little_evidence_looks_unlike_a_firm_one(visit, finished):
    page = visit(finished.run, "rules")
    rule = data_of((finished.run / "report.html").read_text(encoding="utf-8"))["rules"][0]
    changes = [{}, {"n_happened": 4}, {"q_value": 0.04}, {"standing": "background"}]
    signs = [page.evaluate("rule => ruleRow(rule).querySelector('.sign').textContent", rule | one) for one in changes]
    assert signs == ["firm", "tentative", "tentative", "borne out"]


def test_users_text_stays_text_in_the_page_its_address_and_a_saved_file(visit, finished, log):
    page = visit(finished.run, "rules?q=%3C/script%3E")
    assert "<img/src=harp.png>" in page.locator(".claim .title").first.inner_text()
    page = visit(log, "event")
    page.get_by_text(FORMULA, exact=True).click()
    expect(page.locator("#view h2")).to_have_text(FORMULA)
    assert visit(log, page.url.partition("#")[2]).inner_text("#view h2") == FORMULA
    for view in ("event?e=<img/src=x>", "timeline?actor=__proto__", "constructor", "rules?kind=%&n=x&open=%E0"):
        show(page, view)
        assert page.locator("img").count() == 0
    show(page, "compare?by=ward")
    assert f"'{FORMULA}" in [row["phrase"] for row in saved(page)]


def test_a_log_speaks_of_cases_and_rows(visit, log):
    page = visit(log, "timeline")
    assert page.inner_text("#view .lead") == "7 rows."
    for view in ("overview", "event?q=admission", "rules", "scripts", "compare"):
        show(page, view)
        assert not re.search(r"document|actor|passage|\b1 [a-z]+s\b", page.inner_text("body"))
    show(page, "event?q=admission")
    page.locator("#next .count").first.click()
    expect(page.locator("dialog")).to_contain_text("The typical wait is 60 minutes.")


@pytest.mark.parametrize("width", [320, 1280])
def test_no_view_is_wider_than_the_screen(visit, trials, width):
    page = visit(trials.run, width=width)
    for view in VIEWS:
        show(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view
    assert page.locator(".chart svg").count() == page.locator(".chart").count() > 2


def test_without_scripts_the_strongest_rules_are_there(finished, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto((finished.run / "report.html").as_uri())
    assert "X falls ill → X dies" in page.inner_text("main")


def test_a_run_without_rules_says_so_in_each_view(visit, finished, tmp_path):
    dcse_dist.run(finished.corpus, tmp_path / "run", vectors=finished.vectors, max_documents=1, sweeps=0, quiet=True)
    page = visit(tmp_path / "run")
    for view, text in {"rules": "No rule stands out", "scripts": "No such course", "overview": "No rule"}.items():
        show(page, view)
        assert text in page.inner_text("#view .notice")

"""report.html in Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from dcse_dist import open_run
from dcse_dist.results.reading import fold

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def address(finished):
    return (finished.run / "report.html").as_uri()


def shown(page):
    return [" ".join(text.split()) for text in page.locator("#rule-list > li:visible .rule").all_text_contents()]


def test_the_page_requests_nothing_and_corpus_text_stays_text(browser, address):
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(address)
    page.fill("#search", "</script>")
    assert shown(page)
    assert all("<img/src=harp.png>" in rule for rule in shown(page))
    assert (requests, complaints, page.locator("img").count()) == ([address], [], 0)


def test_rules_can_be_searched_by_side_and_opened(browser, address):
    page = browser.new_page()
    page.goto(address)
    assert len(shown(page)) == 12
    page.click("#more")
    assert len(shown(page)) > 12
    assert page.locator("#rule-list summary:focus .rank").inner_text() == "13"
    page.fill("#search", "he FELL ill -> died")
    assert shown(page) == ["X fall ill → X die"]
    page.click("#rule-list > li:visible summary")
    assert page.locator("#rule-list mark:visible").all_text_contents() == ["fell ill", "died"] * 3
    page.fill("#search", "-> sleep")
    assert shown(page) == ["X grow tired → X sleep"]
    page.fill("#search", "leep")
    assert (shown(page), page.inner_text("#tally")) == ([], "No rule on this page matches.")


def test_without_scripts_every_rule_is_there(finished, browser, address):
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    assert len(shown(page)) == len(fold(open_run(finished.run).rules(5000), 5000))


@pytest.mark.parametrize("width", [320, 768, 1280])
def test_nothing_is_wider_than_the_screen(browser, address, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(address)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert min(chart.bounding_box()["width"] for chart in page.locator("svg.chart").all()) > 250


@pytest.mark.parametrize("width", [390, 1280])
def test_a_script_leads_by_keyboard_to_an_events_graph_and_to_passages(browser, trials, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((trials.run / "report.html").as_uri())
    assert page.locator(".script .event").first.bounding_box()["y"] < 800
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator(".script .event", has_text="question X").press("Enter")
    assert page.inner_text("#centre:focus") == "question X"
    assert page.locator("#before .event").all_text_contents() == ["arrest X"]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("#passages-title").startswith("question X → ")
    assert len({name for name in page.locator("dialog cite").all_text_contents() if name.startswith("case-")}) == 3
    page.keyboard.press("Escape")
    assert page.locator("#after .link:focus").count() == 1
    page.locator(".script .link").first.click()
    assert page.locator("dialog mark:visible").all_text_contents()[:2] == ["arrested", "questioned"]


def test_a_comparison_is_saved(browser, trials):
    page = browser.new_page()
    page.goto((trials.run / "report.html").as_uri())
    with page.expect_download() as download:
        page.locator(".comparison button").first.click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1].startswith('"she","X knit",')

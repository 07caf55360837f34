"""The pages, in Chromium."""

import pandas as pd
import pytest

from tests.report.conftest import LABELS, STATES

PHONE = {"width": 375, "height": 667}
UNFOLD = "document.querySelectorAll('.fold').forEach((fold) => { fold.open = true; })"


def open_page(browser, folder, **options):
    page = browser.new_page(**options)
    page.goto((folder / "report.html").as_uri())
    return page


@pytest.mark.parametrize("state", STATES)
def test_each_state_on_a_phone(browser, state, request):
    page, events = browser.new_page(viewport=PHONE, color_scheme="dark"), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda asked: asked.url.startswith("data:") or events.append(asked.url))
    folder = request.getfixturevalue(state)
    page.goto(address := (folder / "report.html").as_uri())
    assert page.locator(".answer").first.bounding_box()["y"] < 200
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert not [
        word for word in ("train_addresses", " 1 nodes", "nan", "None") if f"{word} " in page.inner_text("main")
    ]
    for target in page.eval_on_selector_all(
        "a", "links => [...new Set(links.map((link) => link.getAttribute('href')))]"
    ):
        if target.startswith("#"):
            assert page.locator(f'[id="{target[1:]}"]').count() == 1, target
        elif target.startswith(("tables/", "figures/")):
            assert (folder / target).is_file()
    assert events == [address]


def test_a_wide_table_says_so_and_keeps_its_row_names(browser, judged):
    page = open_page(browser, judged, viewport=PHONE)
    table = page.locator("#table7")
    table.locator(".more").first.wait_for()
    name = table.locator("tbody th").first
    before = name.bounding_box()["x"]
    assert (
        table.locator(".scroll").first.evaluate("(table) => { table.scrollLeft = 999; return table.scrollLeft; }") > 0
    )
    assert name.bounding_box()["x"] == before and name.inner_text().endswith("1 vs 2~4")


def test_a_studys_page(browser, hostile):
    page = open_page(browser, hostile)
    assert page.locator("h2").all_inner_texts()[:6] == [
        "The schemes",
        "Each class",
        "What the tree discloses",
        "The rules",
        "What was read and left out",
        "The command",
    ]
    text = page.inner_text("main")
    assert "Wilcoxon" not in text and (hostile / "tables" / "table9.csv").exists()
    assert all(label in text for label in LABELS.values()) and "src is above boundary#1" in text
    assert page.locator("tr.winner th").inner_text().split()[0] == "k-range:16"
    assert page.locator("#choice-traffic tbody th small").count() == 7
    assert "iptrunc study ./flows.csv --label=attack --folds=3\n" in text

    tree = page.locator(".tree").first
    tree.locator("summary").first.click()
    branch = tree.locator("details").first
    branch.locator("summary").first.click()
    branch.locator("div, details").first.wait_for()
    assert LABELS["normal"] in tree.inner_text()


def test_where_the_page_stops_it_links_the_whole_tree(browser, several_classifiers):
    page = open_page(browser, several_classifiers)
    page.evaluate(UNFOLD)
    tree = page.locator("#cell-traffic_all_original .tree")
    for _ in range(4):
        tree.evaluate("(tree) => [tree, ...tree.querySelectorAll('details')].forEach((each) => { each.open = true; })")
        page.wait_for_timeout(30)
    assert (several_classifiers / tree.locator("div a").first.get_attribute("href")).is_file()


def test_several_classifiers_and_errors_among_rare_classes(browser, several_classifiers):
    page = open_page(browser, several_classifiers)
    assert [answer.split()[0] for answer in page.locator(".answer").all_inner_texts()] == ["J48.", "NaiveBayes."]
    assert {"J48. The rules", "NaiveBayes. The schemes"} <= set(page.locator("h2").all_inner_texts())
    page.evaluate(UNFOLD)
    cell, found = page.locator("#cell-traffic_all_original-NaiveBayes"), {}
    for table in cell.locator("table").all():
        last_row = table.locator("tbody tr").last.locator("th, td").all_inner_texts()
        found |= dict(zip(table.locator("thead th").all_inner_texts(), last_row, strict=True))
    counts = pd.read_csv(several_classifiers / "confusion.csv").query("scheme == 'original' and classifier != 'J48'")
    rare = counts[~counts.actual.isin(found) & ~counts.predicted.isin(found)]
    is_right = rare.actual == rare.predicted
    assert [int(found[f"(others), {how}"]) for how in ("rightly", "wrongly")] == [
        rare.rows[is_right].sum(),
        rare.rows[~is_right].sum(),
    ]


def test_no_usable_detector(browser, no_detector):
    page = open_page(browser, no_detector)
    assert page.inner_text(".answer").startswith("No recommendation") and page.locator(".winner").count() == 0
    assert "never finds 'bot' (100 training rows)" in page.inner_text("main")


def test_a_reproductions_page(browser, judged):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page = open_page(context, judged)
    text = page.inner_text("main")
    assert page.inner_text(".answer").startswith("Not exactly: of the ")
    assert page.locator('a[href="https://doi.org/10.3390/electronics11050805"]').count() == 1
    assert all(words in text for words in ("Failed: CIDDS-001", "Figures 3 and 4 hold no data", "1~2 vs 3~4"))
    assert page.locator("#table3 tbody tr").count() == 4 and text.count(" was not run") == 1
    assert len(pd.read_csv(judged / "tables" / "table3.csv")) == 10
    first_row = page.locator("#table3 tbody tr").first
    assert [verdict.split()[-1] for verdict in first_row.locator(".verdict").all_inner_texts()] == [
        "exact",
        "close",
        "differs",
        "exact",
    ]

    first_row.locator("a").nth(1).click()
    cell = page.locator("#cell-unsw-nb15_1_truncate-8")
    cell.locator("button").first.click()
    cell.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "iptrunc convert unsw-nb15 --scheme truncate:8 --train 1"

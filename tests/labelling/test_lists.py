"""Search, the groups, more like this, and the list of labelled pages. In Chromium."""

from tests.labelling.helpers import saved_labels, some_labels, write_crawl, write_labels
from tests.labelling.tab import expect


def test_from_the_groups_to_the_first_labels(start, open_tab, labels):
    # Some Windows programs register .js as plain text, and a browser runs no module of that type.
    tab = open_tab(start(setup="import mimetypes; mimetypes.add_type('text/plain', '.js')"))
    expect(tab["#list-title"]).to_have_text("Overview")
    tab["#subject"].click()
    expect(tab["#list h3"].filter(has_text="flour").first).to_be_visible()
    tab.add_classes("recipe", "job")
    tab.key("1")  # no page is in view, and none is ticked
    tab.settle()
    assert saved_labels(labels) == {}

    rows = tab[".row"].filter(has_text="/recipe/")
    ticked = [rows.nth(number).locator("code").inner_text() for number in range(2)]
    for number in range(2):
        rows.nth(number).get_by_role("checkbox").check()
    tab.key("1")
    expect(tab[".row .tag"]).to_have_text(["recipe"] * 2)
    assert saved_labels(labels) == dict.fromkeys(ticked, "recipe")
    tab.key("u")
    expect(tab[".row .tag"]).to_have_count(0)
    assert saved_labels(labels) == {}

    tab.search("job 3", "http://example.edu/job/3")
    expect(tab["#list"]).to_be_hidden()
    tab.key("m")
    expect(tab["#list h3"]).to_have_text("Like job 3")
    alike = tab[".row code"].all_inner_texts()
    assert all("/job/" in url for url in alike[:11]) and "http://example.edu/job/3" not in alike
    tab.key("ArrowDown")
    expect(tab["#url"]).to_have_text(alike[0])
    assert [tab.move_on("2"), tab.url] == alike[:2]
    tab.key("Space")
    tab.move_on("ArrowDown")
    tab.key("2")  # for the ticked page, and not for the one in view
    expect(tab[".row .tag"]).to_have_count(2)
    assert saved_labels(labels) == dict.fromkeys(alike[:2], "job")


def test_the_labelled_pages_come_by_class_with_the_suspect_first(start, open_tab, labels):
    wrong = "http://example.edu/recipe/4"
    write_labels(labels, some_labels(8) | {wrong: "job"})
    tab = open_tab(start())
    assert tab.url
    tab.key("l")
    expect(tab["#list h3 span"]).to_have_text(["Worth a second look", "course", "recipe", "job"])
    expect(tab[".row"]).to_have_count(24)
    expect(tab[".row"].first).to_contain_text("Looks like recipe")
    tab[".row b"].first.click()
    expect(tab["#url"]).to_have_text(wrong)
    tab.move_on("2")
    assert saved_labels(labels) == some_labels(8)
    unlabelled = tab.url
    tab.key("Delete")
    expect(tab["#title .tag"]).to_have_count(0)
    assert saved_labels(labels) == some_labels(8) | {unlabelled: ""}


def test_search_finds_words_phrases_and_first_the_very_title(start, open_tab, labels, tmp_path):
    texts = {
        "a": "<title>Art history</title>The history of fine painting, and much else besides that",
        "b": "<title>Art history, art history</title>Art history: art history",
        "c": "<title>Department</title>Smart articles on the history of painting. Fine!",
        "d": "<p>İstanbul Işık co&shy;operation Café 東京都の大学 C++",
    }
    pages = {f"http://example.edu/{name}": html for name, html in texts.items()}
    write_labels(labels, {"http://example.edu/a": "course"})
    tab = open_tab(start(write_crawl(tmp_path / "crawl.jsonl", pages)))
    tab.search("Art history", "http://example.edu/a")
    expect(tab["#title .tag"]).to_contain_text("course")
    queries = {"art": "ab", '"fine painting"': "a", "“of painting” smart": "c", "departm": "c", "partment": ""}
    queries |= {"istanbul ışık cooperation cafe": "d", "京都": "d", 'c++ AND "': "", "NEAR(": "", "*": ""}
    for query, found in queries.items():
        with tab.page.expect_response(lambda response: "/search" in response.url and "q=&" not in f"{response.url}&"):
            tab["#search"].fill(query)
        expect(tab["#results > p"]).to_contain_text(f"{len(found)} page")
        for name in found:
            expect(tab[".result code"].filter(has_text=f"edu/{name}")).to_have_count(1)

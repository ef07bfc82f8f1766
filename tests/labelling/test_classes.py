"""Classes are added, renamed, merged, removed and brought back. In Chromium."""

import re

from tests.labelling.helpers import saved_labels, some_labels, write_labels
from tests.labelling.tab import expect

GONE = "http://gone.example/"


def test_by_mouse_and_undone(start, open_tab, labels):
    write_labels(labels, before := some_labels(2) | {GONE: "recipe"})
    tab = open_tab(start())
    tab["#new-class"].fill("<b>news")
    tab["#add-class"].click()
    tab.page.get_by_label("Rename, merge or remove job").click()
    tab["#new-name"].fill("work")
    tab["#rename-class"].click()
    tab.page.get_by_label("Rename, merge or remove recipe").click()
    tab["#target"].select_option("work")
    tab["#merge button"].click()
    tab.expect_classes("1 course", "3 work", "4 <b>news")
    assert saved_labels(labels) == {url: name if name == "course" else "work" for url, name in before.items()}
    tab.page.get_by_label("Rename, merge or remove course").click()
    tab.page.get_by_text("Remove it and its 2 labels").click()
    tab.expect_classes("3 work", "4 <b>news")
    assert set(saved_labels(labels).values()) == {"", "work"}

    for step in ("Removed the class course", "Merged recipe into work", "Renamed job to work", "Added the class <b>"):
        expect(tab["#last"]).to_contain_text(step)
        tab["#undo"].click()
    tab.expect_classes("1 course", "2 recipe", "3 job")
    assert saved_labels(labels) == before


def test_by_key_and_names_that_would_lose_labels(start, open_tab, labels):
    write_labels(labels, before := some_labels(1))
    tab = open_tab(start())
    assert tab.url
    tab.type("r", "2")
    tab.key("Tab")
    for name in ("\u200b", "\u3164", "\u200d\ufe0f", "#N/A", "course, job", '["x"]'):
        tab["#new-name"].fill(name)
        expect(tab["#edit-error"]).to_be_hidden()
        tab.page.keyboard.press("Enter")
        expect(tab["#edit-error"]).to_contain_text(re.compile("visible characters|would be read back"))
    assert saved_labels(labels) == before
    tab["#new-name"].fill("JOB\u200b")
    tab.key("Enter")
    tab.expect_classes("1 course", "3 job")
    assert list(saved_labels(labels).values()) == ["course", "job", "job"]

    tab.type("r", "1")
    for _ in range(5):
        tab.page.keyboard.press("Tab")
    tab.key("Enter")
    tab.expect_classes("3 job")
    tab.key("u")
    tab.key("u")
    tab.expect_classes("1 course", "2 recipe", "3 job")
    assert saved_labels(labels) == before

    tab.type("n", "Course\n")
    expect(tab["#add-error"]).to_contain_text("already")
    tab.key("Escape")
    expect(tab["#add-error"]).to_be_hidden()


CONTRAST = """element => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, place) => sum + part * [0.2126, 0.7152, 0.0722][place], 0.05);
  const style = getComputedStyle(element);
  const ground = element.tagName === "KBD" ? style : getComputedStyle(element.closest("section"));
  const ratio = luminance(style.color) / luminance(ground.backgroundColor);
  return style.opacity < 1 ? 0 : Math.max(ratio, 1 / ratio);
}"""


def test_twenty_long_names_can_be_read_and_the_controls_stay_in_view(start, open_tab, labels):
    names = [f"Undergraduate course of the department of {letter * 9}" for letter in "abcdefghijklmnopqrst"]
    write_labels(labels, dict(zip(some_labels(7), names, strict=False)))
    tab = open_tab(start())
    expect(tab["#guess b"]).to_contain_text("Undergraduate")
    tab[".choose"].last.scroll_into_view_if_needed()
    for control in ("#guess", "#skip", "#undo", "#new-class", ".choose >> nth=19"):
        expect(tab[control]).to_be_in_viewport(ratio=0.98)
    is_cut = "name => name.scrollWidth > name.clientWidth || name.scrollHeight > name.clientHeight + 2"
    assert not any(tab[".name, #guess b"].evaluate_all(f"names => names.map({is_cut})"))
    for scheme in ("light", "dark"):
        tab.page.emulate_media(color_scheme=scheme)
        assert min(tab[".pencil, .choose kbd"].evaluate_all(f"all => all.map({CONTRAST})")) >= 4.5

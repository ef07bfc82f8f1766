"""Ordinary slips and mishaps write no wrong label, and lose no right one. In Chromium."""

from tests.labelling.helpers import saved_labels, some_labels, write_labels
from tests.labelling.tab import expect

COURSE, RECIPE, JOB = (f"http://example.edu/{topic}/0" for topic in ("course", "recipe", "job"))


def test_a_restart_keeps_keys_colours_unused_classes_and_the_open_tab(start, open_tab, labels):
    tab = open_tab(server := start())
    tab.add_classes("zebra", "yak", "wolf", "vole", "urchin")
    tab.key("Escape")
    given = {tab.move_on("4"): "vole", tab.move_on("2"): "yak"}
    colours = tab["#classes kbd"].evaluate_all("keys => keys.map(key => getComputedStyle(key).background)")
    shown = tab.url
    server.kill()
    expect(tab["#error"]).to_contain_text("does not answer")
    tab.key("1")
    expect(tab["#unsaved"]).to_contain_text("Not saved: “zebra”")

    labels.write_text(labels.read_text().replace("vole", "mouse"))
    assert start().address == server.address
    expect(tab["#error"]).to_be_hidden()
    tab.expect_classes("1 zebra", "2 yak", "3 wolf", "4 mouse", "5 urchin")
    assert tab["#classes kbd"].evaluate_all("keys => keys.map(key => getComputedStyle(key).background)") == colours
    expect(tab["#unsaved"]).not_to_contain_text("does not answer")
    assert tab.move_on("1") == shown
    expect(tab["#unsaved"]).to_be_hidden()
    assert saved_labels(labels) == {url: name.replace("vole", "mouse") for url, name in given.items()} | {
        shown: "zebra"
    }


def test_a_guess_has_never_learnt_from_the_pages_own_label(start, open_tab, labels):
    write_labels(labels, before := some_labels(2))
    tab, page = open_tab(server := start()), "http://example.edu/job/7"
    tab.add_classes("wrong")
    tab.search("job 7", page)
    tab.move_on("4")
    server.at_rest()
    tab.search("job 7", page)
    expect(tab["#guess"]).to_contain_text("This page has a label")
    with tab.page.expect_response("**/actions/undo*") as answer:
        tab.key("u")
    assert answer.value.json()["page"]["guess"] is None  # the only model so far has learnt the undone label
    expect(tab["#guess b"]).to_have_text("job")
    assert tab.move_on("Enter") == page
    assert saved_labels(labels) == before | {page: "job"}


def test_a_click_or_a_key_that_comes_twice_is_one_action(start, open_tab, labels):
    write_labels(labels, given := some_labels(2))
    tab = open_tab(server := start())
    for button in (".choose >> nth=0", "#guess"):
        server.at_rest()
        expect(tab["#guess"]).to_be_enabled()
        given[tab.url] = "course" if button != "#guess" else tab["#guess b"].inner_text()
        tab[button].dblclick(delay=150)  # time enough for the next page to show
        tab.settle()
        assert saved_labels(labels) == given

    tab.type("/", "recipe")
    expect(tab[".result"]).to_have_count(12)
    box, edge = tab[".choose >> nth=1"].bounding_box(), tab["#results"].bounding_box()
    assert box["x"] + 10 < edge["x"] + edge["width"], "the results should lie over the classes"
    tab.page.mouse.dblclick(box["x"] + 10, box["y"] + 10, delay=150)
    tab.settle()
    assert "recipe" in tab.url and saved_labels(labels) == given
    expect(tab["button:focus"]).to_have_count(0)  # or Enter would mean that class, and not the guess

    # Events made in the page itself come at a known interval, however slow the machine is.
    press = """async ([key, repeat]) => {
      const event = (repeat) => new KeyboardEvent("keydown", { key, repeat, bubbles: true });
      const [first, second] = [event(false), repeat ? null : event(false)];
      document.body.dispatchEvent(first);
      await new Promise(done => setTimeout(done, 400));
      document.body.dispatchEvent(second ?? event(true));
    }"""
    for repeat in (False, True):
        given[tab.url] = "job"
        tab.page.evaluate(press, ["3", repeat])
        tab.settle()
        assert saved_labels(labels) == given


def test_typing_a_name_gives_a_class_or_nothing(start, open_tab, labels):
    write_labels(labels, given := some_labels(1))
    tab = open_tab(start())
    given[tab.move_on("1")] = "course"
    shown = tab.url
    tab.type("n", "staff\nstudents 101\n")
    tab.expect_classes("1 course", "2 recipe", "3 job", "4 staff", "5 students 101")
    tab.key("Escape")
    tab.pause()
    word = """word => [...word].map(key => new KeyboardEvent("keydown", { key, bubbles: true }))
      .forEach(event => document.body.dispatchEvent(event))"""
    tab.page.evaluate(word, "tutorials")  # outside any box
    tab.settle()
    tab.expect_classes("1 course", "2 recipe", "3 job", "4 staff", "5 students 101")
    assert tab.url == shown and saved_labels(labels) == given


def test_two_tabs_have_their_own_pages_and_their_own_undo(start, open_tab, labels):
    write_labels(labels, given := some_labels(1))
    tabs, theirs = [open_tab(server := start()), open_tab(server)], [[], []]
    for _ in range(5):
        for number, tab in enumerate(tabs):
            theirs[number].append(tab.move_on(str(number + 1)))
    given |= dict.fromkeys(theirs[0], "course") | dict.fromkeys(theirs[1], "recipe")
    assert len(given) == 13 and saved_labels(labels) == given
    tabs[0].page.reload()
    tabs[0].move_on("u")
    assert tabs[0].url == theirs[0][-1]
    assert saved_labels(labels) == {url: name for url, name in given.items() if url != theirs[0][-1]}


def test_two_commands_and_a_script_share_one_file(start, open_tab, labels):
    write_labels(labels, given := some_labels(1))
    servers = [start(), start()]
    assert servers[0].token != servers[1].token
    one, other = map(open_tab, servers)
    one.add_classes("first")
    other.add_classes("second")
    one.expect_classes("1 course", "2 recipe", "3 job", "4 first", "5 second")
    with open(labels, "a", buffering=1) as script:
        for number in range(3, 6):
            one.search(f"course {number}", f"http://example.edu/course/{number}")
            other.search(f"job {number}", f"http://example.edu/job/{number}")
            script.write(f"http://example.edu/recipe/{number},recipe\n")
            given |= {one.move_on("4"): "first", other.move_on("5"): "second"}
            given[f"http://example.edu/recipe/{number}"] = "recipe"
            if number == 4:
                one.move_on("u")
                del given[one.url]
    expect(other["#totals b"]).to_have_text(str(len(given)))
    assert saved_labels(labels) == given
    expect(other["#lost"]).to_be_hidden()  # the other command's undo is no loss


def test_labels_that_an_older_copy_drops_are_offered_back(start, open_tab, labels):
    old_copy = write_labels(labels, some_labels(1)).read_text()
    tab = open_tab(server := start())
    given = some_labels(1) | {tab.move_on("1"): "course", tab.move_on("2"): "recipe"}
    tab.search("course 0", COURSE)
    given[tab.move_on("3")] = "job"
    labels.write_text(old_copy.replace(f"{RECIPE},recipe", f"{RECIPE},course"))  # with one correction, which stands
    expect(tab["#lost"]).to_contain_text("without 3 labels")
    tab["#restore"].click()
    expect(tab["#lost"]).to_be_hidden()
    assert saved_labels(labels) == given | {RECIPE: "course"}

    server.kill()
    labels.write_text(old_copy)
    start()
    expect(tab["#lost"]).to_contain_text("without 3 labels")
    tab["#forget"].click()
    expect(tab["#lost"]).to_be_hidden()
    assert labels.read_text() == old_copy


def test_a_failed_save_stays_in_view_and_moves_no_button(start, open_tab, labels):
    good = write_labels(labels, given := some_labels(1)).read_text()
    tab = open_tab(start())
    shown, buttons = tab.url, tab["aside button:visible, header button"]
    places = [button.bounding_box() for button in buttons.all()]
    tab.page.route("**/actions/label*", lambda route: route.abort(), times=1)
    tab.key("1")
    expect(tab["#unsaved"]).to_contain_text("Not saved: “course”")
    for _ in range(6):  # three seconds of good answers from the server
        tab.page.wait_for_event("response", lambda response: "/state" in response.url)
    expect(tab["#unsaved"]).to_be_visible()
    assert tab.url == shown and [button.bounding_box() for button in buttons.all()] == places
    tab["#retry"].click()
    expect(tab["#unsaved"]).to_be_hidden()
    given[shown] = "course"
    assert saved_labels(labels) == given

    # If only the answer is lost, the label is saved, and the page soon knows.
    tab.page.route("**/actions/label*", lambda route: (route.fetch(), route.abort()), times=1)
    given[tab.move_on("2")] = "recipe"
    expect(tab["#unsaved"]).to_be_hidden()

    # The message on a mistake in the file goes with the mistake.
    good = labels.read_text()
    labels.write_text(f"{good}{JOB},course\n")
    expect(tab["#error"]).to_contain_text("labelled both")
    tab.key("3")
    expect(tab["#unsaved"]).to_be_visible()
    labels.write_text(good)
    expect(tab["#messages"]).not_to_contain_text("labelled both")
    assert saved_labels(labels) == given


def test_keys_in_other_scripts_skips_and_a_class_renamed_in_the_file(start, open_tab, labels):
    write_labels(labels, some_labels(1))
    tab = open_tab(start())
    press = "([key, code]) => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, code, bubbles: true }))"
    for skip, undo in ["ыг", "σθ", "سع"]:  # Russian, Greek, Arabic
        shown = tab.url
        for key, code, skipped in [(skip, "KeyS", 1), (undo, "KeyU", 0)]:
            tab.pause()
            tab.page.evaluate(press, [key, code])
            expect(tab["#totals"].filter(has_text="1 skipped")).to_have_count(skipped)
        assert tab.url == shown

    labels.write_text(labels.read_text().replace(",recipe", ",cooking"))
    tab.expect_classes("1 course", "2 cooking", "3 job")

    tab.move_on("s")
    tab.search(shown, shown)
    tab.page.evaluate(press, ["é", "Digit2"])  # French
    expect(tab["#totals"]).to_contain_text("4 of 36 labelled · labels.csv")
    assert saved_labels(labels)[shown] == "cooking"

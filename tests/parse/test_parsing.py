import signal
import threading
import tracemalloc

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from webssl import Page, load_corpus, parse_pages
from webssl.crawl.links import MOST_ANCHORS
from webssl.parse.html import parse_alone, parse_document, parse_page
from webssl.urls import link_key, link_keys, page_key

SITE = "http://a.example"


def parsed(html, **settings):
    return parse_pages([Page(f"{SITE}/", html, **settings)])[0]


def anchors_of(target, html, source=f"{SITE}/dir/from.html", redirects=()):
    return parse_pages([Page(source, html, redirects=redirects), Page(target, "<p>Target")])[1].anchors


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div>red<div><h4>kite</h4></div></div>", "red kite"),
        ("Lab<br>times<table><td>c3</td><td>d4</td></table>", "Lab times c3 d4"),
        ("<select><option>May</option><option>June</option></select>", "May June"),
        ("<center>left</center><form>right</form>", "left right"),
        ("<b>T</b>ime<a href=x>ta</a><!-- a comment -->ble", "Timetable"),
        ("a <script>b</script><style>c</style><template>d</template><!-- e --> f", "a f"),
        ("<nav>Menu</nav>Body<footer>Small print</footer>", "Body"),
        ("<frameset><frame><noframes><body>See <b>t</b>his<script>x</script></body></noframes>", "See this"),
        ("<noframes>a<noframes><p>b</noframes>c", "a c"),
        ('<?xml version="1.0"?><html><script src="a.js"/><title/><p>XHTML</p>', "XHTML"),
        (b'\xef\xbb\xbf<?xml version="1.0"?><html><script src="a.js" /><p>XHTML</p>', "XHTML"),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><title/><p>XHTML', "XHTML"),
        ("<html xmlns=x><body>one <textarea/>two <script/>three</body></html>", "one two three"),
        ('<SCRIPT src="a.js"/>one<script>$("<script/>").go()</script> two', "one two"),
        ('<noscript><iframe src="t"/></noscript>Fares<iframe>no frames</iframe>', "Fares"),
        ('<head><noscript><iframe src="t">\n</noscript></head>Fares', "Fares"),
        ("<body><noscript>Please enable JavaScript.</noscript><noscript><p>First post</noscript>", "First post"),
        ("<nav><ul><li><a href=/>Our many departments</a></ul><main>Soup</main>", "Soup"),
        ("<nav><a href=/>Home</a><h1>Soup</h1><ul><li>Leeks</ul><nav>Next</nav><footer>Legal</footer>", "Soup Leeks"),
        ("<div><footer>By Ann<p>The story</div>", "By Ann The story"),
        ("<p>Hi<footer>Much small print, and never closed<nav>Menu</nav></footer>", "Hi"),
        ("<x-y><template shadowrootmode=open><style>p{}</style><b>T</b>ide<template>no</template></template>", "Tide"),
        ("<a href=1>Sail</a><!-- --><span><a href=2>Moor</a></span><a href=3>Row</a>", "Sail Moor Row"),
        ("<a href=1>boat</a>s and <a href=2>oar</a>s", "boats and oars"),
        ("<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp><rb>京<rt>きょう</ruby>へ", "東京へ"),
        ("<div role=dialog><h1>Privacy</h1>We use cookies</div>Ferries", "Ferries"),
        ("<div class='top CookieBanner'>We use cookies <button>OK</button></div>Ferries", "Ferries"),
        ("<dialog id=consent-modal>Sütiket használunk</dialog>Ferries", "Ferries"),
        ("<dialog>Sign in. Privacy policy</dialog>", "Sign in. Privacy policy"),
        ("<main><div id=cookie-notice>The cookies we set</div></main>", "The cookies we set"),
        ("<script>end = '</nav>'</script><nav><a href=/>Home</a><main>Soup</main>", "Soup"),
        ("<dialog>Opening hours</dialog>", "Opening hours"),
        ("<div id=cookies class=cookie-recipe>Bake the cookies</div>", "Bake the cookies"),
        ("<body class=cookie-banner-open>Bake the cookies", "Bake the cookies"),
        ("<div id=cookie-notice>Cookies?<main>Ferries</main>", "Cookies? Ferries"),
        (
            "<meta name=description content='A lifeboat'><body><noscript>Turn on JavaScript</noscript><div> </div>",
            "A lifeboat",
        ),
        ("before \0 after", "before after"),
        pytest.param(f"<script>{'x' * 11_000_000}</script>after", "after", id="huge script"),
        pytest.param("<div>" * 300 + "deep" + "</div>" * 300 + "after", "deep after", id="300 deep"),
        pytest.param("<div><b>" * 50_000 + "</b></div>" * 50_000 + "after", "after", id="100,000 deep"),
    ],
)
def test_text(html, text):
    assert parsed(html).text.split() == text.split()


@pytest.mark.parametrize(
    ("html", "description"),
    [
        ("<meta property=og:description content=Second><meta name=Description content=' The\n first'>", "The first"),
        ("<meta name=description content><meta name=twitter:description content=Third>", "Third"),
        ("<meta name=twitter:description content=Third><meta property=og:description content=Second>", "Second"),
        ("<meta name=image-description content=No>", ""),
    ],
)
def test_description(html, description):
    page = parsed(f"{html}<p>Body")
    assert (page.description, page.text) == (description, "Body")


def test_plain_text_is_not_parsed():
    assert parse_alone(Page(SITE, text="if a<b then &amp;")).text == "if a<b then &amp;"


def test_nested_headings_are_read_once():
    assert parsed("<div><h2>title " * 100).headings.split() == ["title"] * 100


def test_rendered_text_stands_in_for_a_script_shell():
    rendered = "Ferries leave at six"
    assert parsed("<p>Loading", text=rendered).text == rendered
    assert parsed("<p>Boats leave at six", text=rendered).text == "Boats leave at six"
    assert parse_alone(Page(SITE, text=rendered, title="Times"))[1:3] == ("Times", rendered)


def test_a_form_feed_ends_each_block():
    assert parsed("<p>One <a href=x>link</a>, <b>bold</b><p>Two").text == "One link, bold\fTwo"


@pytest.mark.parametrize(
    "html",
    [
        "<div><h2>some title " * 2000,
        "<a href=x><object>" * 200 + "word " * 4000,
        "<a href=x><object>" * 200 + "<img alt=word>" * 2000,
        f"<p><a href={'x' * 20_000} class={'y' * 20_000}>" + "<p>z" * 2000,
        f"<base href=/{'x' * 40_000}/>" + "".join(f"<a href={n}>z</a>" for n in range(500)),
        "<svg><title>word " * 2000,
        "<noframes>word " * 2000,
        "<template shadowrootmode=open>word " * 2000,
    ],
    ids=lambda html: html[:25],
)
def test_no_nesting_multiplies_a_page(html):
    tracemalloc.start()
    try:
        parse_page(Page(SITE, html))
        assert tracemalloc.get_traced_memory()[1] < 100 * len(html)
    finally:
        tracemalloc.stop()


def test_markup():
    html = (
        "<meta property=og:type content=video><meta name=robots><p id=top class='a b' itemtype=Thing><p class='a b'>"
        """<script type="application/ld+json">{"@type": "Recipe"}</script>"""
    )
    expected = "<body> <head> <html> <meta> <p> <script>\nog:type video robots Recipe Thing top a b"
    assert parse_alone(Page(SITE, html)).markup == expected
    assert parse_alone(Page(SITE, html), views=["text"]).markup == ""


def test_title_and_headings():
    page = parsed("<svg><title>Icon</title></svg><title> My\n page </title><h1>One</h1><h3><i>T</i>wo</h3><h4>No</h4>")
    assert (page.title, page.headings) == ("My page", "One Two")


@pytest.mark.parametrize(
    ("html", "charset", "title"),
    [
        ("\ufeff<title>naïve</title>".encode(), "windows-1251", "naïve"),
        ("<meta charset=gbk><title>课程</title>".encode("gbk"), None, "课程"),
        ("<meta charset=shift_jis><title>授業</title>".encode("shift_jis"), "no-such-charset", "授業"),
        ("<title>Курс</title>".encode("koi8-r"), "KOI8-R", "Курс"),
        ("<meta charset=gbk><title>café</title>", None, "café"),
    ],
)
def test_bytes_are_decoded_as_a_browser_does(html, charset, title):
    assert parsed(html, charset=charset).title == title


@pytest.mark.parametrize(
    ("target", "html", "anchors"),
    [
        ("/dir/to.html", '<a href="http://[bad">x</a><a href="mailto:a@b">y</a><a href=" to.html#top">z</a>', ("z",)),
        ("/other/to.html", '<a href="to.html">late base</a><base href="/other/">', ("late base",)),
        ("/dir/to.html", '<!-- <base href="/other/"> --><base href=""><a href="to.html">kept</a>', ("kept",)),
        ("/people/", '<a href="../people/index.html">index</a><a href="/people">bare</a>', ("index", "bare")),
        ("/~ann/", '<a href="HTTP://A.EXAMPLE:80/%7Eann/">Ann</a>', ("Ann",)),
        ("/to", '<a href="/to"><img src=a.png alt="A  logo"></a><a href="/to"><img src=b.png></a>', ("A logo",)),
        ("/to", '<nav><a href="/to"><h3><b>C</b>ard</h3><p>text</p></a></nav>', ("Card text",)),
        ("/to?id=1", '<a href="/to?id=1">one</a><a href="/to?id=2">two</a>', ("one",)),
    ],
)
def test_anchors(target, html, anchors):
    assert anchors_of(SITE + target, html) == anchors


def test_redirects_are_followed_and_loops_end():
    hops = [("old", "older"), ("older", "new"), ("a", "b"), ("b", "a")]
    redirects = tuple((f"{SITE}/{origin}", f"{SITE}/{target}") for origin, target in hops)
    assert anchors_of(f"{SITE}/new", '<a href="/old">moved</a><a href="/a">loop</a>', redirects=redirects) == ("moved",)


def test_own_links_repeated_pages_and_given_anchors():
    pages = [
        Page(f"{SITE}/a", '<a href="#top">self</a><a href="b">first</a><a href="c">found</a>'),
        Page(f"{SITE}/a", '<a href="b">second copy</a>'),
        Page(f"{SITE}/b", ""),
        Page(f"{SITE}/c", "", anchors=()),
    ]
    assert [page.anchors for page in parse_pages(pages)] == [(), ("first",), ()]


def test_anchors_are_capped():
    assert len(anchors_of(f"{SITE}/to", '<a href="/to">x</a>' * (MOST_ANCHORS + 1))) == MOST_ANCHORS


STARTS = ["", "", "http://", "https://", "ftp://", "//", "mailto:", "tel:", "javascript:"]
PIECES = [
    "/",
    "/",
    "//",
    "a.example",
    "xn--a.b",
    "1.2",
    "0x1",
    "A",
    "b",
    ".",
    "..",
    "index.html",
    ":80",
    ":0443",
    ":8080",
]
paths = st.lists(st.sampled_from([*PIECES, *"~%2e?#:@\\ \né-+,"]), max_size=6).map("".join)


@settings(max_examples=1500)
@given(
    st.sampled_from(["/", "/d/", "//d/p.html", "/d/p?q=a/b", "/%7e/", "/d/#a/b", ":81/d/", ":8080/d/"]),
    st.sampled_from(STARTS),
    paths,
)
def test_the_shortcut_for_plain_links_agrees_with_the_url_parser(path, start, rest):
    (quick,), parsed = link_keys(SITE + path, [start + rest]), link_key(SITE + path, start + rest)
    # The shortcut may let an impossible host through, such as "b.1". No real page has its key.
    assert quick == parsed or (parsed is None and link_key(SITE, f"http://{quick}") is None)
    if (key := link_key(SITE, f"{SITE}/{rest}")) is not None:
        assert page_key(f"{SITE}/{rest}") == key


MAY_BE_A_NOTICE = "body :is(noscript,dialog,[role$=dialog],{})".format(
    ",".join(f"[{attribute}*={word} i]" for attribute in ("id", "class") for word in ("cookie", "consent", "gdpr"))
)


def is_within(part, whole):
    """Whether leaving characters out of the whole can give the part. White space does not count."""
    rest = iter(whole)
    return all(character in rest for character in "".join(part.split()))


@pytest.mark.parametrize(("name", "step"), [("webkb-course", 2), ("wcxb", 40)])
def test_text_agrees_with_beautiful_soup_on_real_pages(data, name, step):
    differing = []
    for page in load_corpus(name).pages[::step]:
        soup = BeautifulSoup(page.html, "html5lib", from_encoding=parse_document(page).encoding)
        for element in soup("noframes"):  # html5lib leaves its markup as text
            element.replace_with(BeautifulSoup(element.decode_contents(formatter=None), "html5lib"))
        for element in soup("template", shadowrootmode=True):
            element.name = "div"
        for element in soup(["script", "style", "template", "title", "iframe", "noembed", "nav", "footer"]):
            element.extract()
        most = soup.get_text()
        for element in soup.select(MAY_BE_A_NOTICE):
            element.extract()
        ours = parse_alone(page)
        text = ours.text if most.strip() else ours.text.removeprefix(ours.description)
        if not (is_within(soup.get_text(), text) and is_within(text, most) and ours == parse_page(page)[0]):
            differing.append(page.url)
    assert differing == []


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
@pytest.mark.timeout(30, method="thread")
def test_a_long_link_join_hears_an_interrupt(monkeypatch):
    endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    monkeypatch.setattr("webssl.crawl.links.JOIN", endless)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
        parsed("<p>A page")

"""Pages without content, of the sorts that every crawl holds. All are made up."""

from webssl import Page

HEAD = '<!doctype html><html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
HTML = {
    "empty": "",
    "bare": "<html></html>",
    "shell": f'{HEAD}<title>Dashboard</title><script defer src="/static/main.js"></script></head><body><div '
    'id="root"></div>',
    "spinner": f'{HEAD}<title>Shop</title></head><body><div id="app"><div class="spinner">Loading…</div></div>',
    "gateway": "<title>502 Bad Gateway</title><center><h1>502 Bad Gateway</h1></center><hr><center>nginx</center>",
    "missing": "<title>404</title><h1>File not found</h1><p>Sorry, nothing is at this address. Check the "
    "spelling of the link.",
    "styled-missing": f'{HEAD}<title>Page not found</title></head><body><main class="error-page"><h1>We looked '
    "everywhere</h1><p>That page does not exist any more. Try the search, or go back to <a "
    'class="button" href="/">the start</a>.</p></main>',
    "busy": "<title>503 Service Unavailable</title><h1>Service Unavailable</h1><p>The server cannot answer "
    "your request at the moment because of maintenance or a lack of capacity. Please try again "
    "later.",
    "challenge": f'{HEAD}<title>One more step</title></head><body><div class="challenge-container"><h1>Verify that'
    " you are human</h1><p>This check keeps automated visitors out. It should take only a few "
    "seconds, and your browser will then continue by itself.</p><form "
    'id="challenge-form"></form></div>',
    "blocked": "<title>Request blocked</title><h1>Too many requests</h1><p>Your address has sent too many "
    "requests and has been blocked for an hour. Reference number 1842.",
    "consent": f'{HEAD}<title>Your choices</title></head><body><section class="wall"><h1>Before you read '
    "on</h1><p>With your agreement, we and 214 partners store cookies and process personal data to "
    "show you tailored advertising, to measure content and to develop our services. You may withdraw"
    ' your consent or object at any time under privacy settings.</p><button class="primary">Agree '
    "and continue</button><button>Manage options</button></section>",
    "login": f'{HEAD}<title>Log in</title></head><body><form class="login"><label>User name '
    '<input></label><label>Password <input type="password"></label><button>Log in</button></form>',
}
PAGES = [Page(f"https://www.example.org/{name}", html) for name, html in HTML.items()]

"""Pages in a folder that wget or HTTrack wrote get their URLs back."""

import re
from typing import NamedTuple
from urllib.parse import quote

# A folder named "notes.old" is no host, so a name must end as hosts commonly do, or begin with www.
TOP_LEVEL_DOMAINS = (
    "com|org|net|edu|gov|mil|int|info|biz|name|pro|aero|coop|museum|mobi|travel|jobs|asia|cat|eus|gal|scot"
    "|wales|app|dev|blog|news|shop|store|site|online|tech|xyz|wiki|cloud|club|live|art|design|media|social|space"
    "|academy|agency|college|school|university|science|global|world|today|digital|studio|network|community|health"
    "|example|test|invalid|localhost|local|internal|lan|onion|xn--[a-z0-9-]+"
)
COUNTRIES = (
    "a[cdefgilmoqrstuwxz]|b[abdefghijmnorstwyz]|c[acdfghiklmnoruvwxyz]|d[ejkmoz]|e[cegrstu]|f[ijkmor]"
    "|g[adefghilmnpqrstuwy]|h[kmnrtu]|i[delmnoqrst]|j[emop]|k[eghimnprwyz]|l[abcikrstuvy]|m[acdeghklmnopqrstuvwxyz]"
    "|n[acefgilopruz]|om|p[aefghklmnrstwy]|qa|r[eosuw]|s[abcdeghiklmnorstuvxyz]|t[cdfghjklmnortvwz]|u[agksyz]"
    "|v[aceginu]|w[fs]|y[et]|z[amw]"
)
HOST_FOLDER = re.compile(
    rf"(?P<host>localhost|\d{{1,3}}(?:\.\d{{1,3}}){{3}}|www(?:\.[a-z0-9-]+){{2,}}|(?:[a-z0-9_-]+\.)+(?:{TOP_LEVEL_DOMAINS}|{COUNTRIES})"
    r"|[a-z][a-z0-9.-]*(?=:\d{2,5}$))(?:[:_+](?P<port>\d{2,5}))?"
)
INDEX_FILE = re.compile(r"(^|/)index\.html(?=$|\?)")
# wget on Windows, where no name may hold a question mark, writes "view.php@id=7".
WINDOWS_QUERY = re.compile(r"(\.(?:html?|php|aspx?|jsp|cgi))@(?=[^/]*$)")
CARET_URL = re.compile(r"(https?|ftp|file)[:_]\^")


class Place(NamedTuple):
    """Where a file lies in a mirror: the folder named for its host, and its path in that folder."""

    folder: str
    path: str

    @property
    def host(self) -> str:
        return host_of(self.folder) or self.folder

    @property
    def url(self) -> str:
        path = INDEX_FILE.sub(r"\1", WINDOWS_QUERY.sub(r"\1?", self.path))
        return f"http://{self.host}/{quoted(path)}"


def host_of(folder: str) -> str | None:
    found = HOST_FOLDER.fullmatch(folder)
    return ":".join(filter(None, found.group("host", "port"))) if found else None


def place_of(name: str) -> Place | None:
    """The place of the file at path `name`, if a folder on that path is named for a host."""
    *folders, file = name.split("/")
    for depth, folder in enumerate(folders):
        below = folders[depth + 1 :]
        if host_of(folder) and not (below and _is_crawl_of(folder, below[0])):
            return Place(folder, "/".join([*below, file]))
    return None


def _is_crawl_of(outer: str, inner: str) -> bool:
    """People name a crawl for its site, which gives example.org/www.example.org/index.html."""
    host = host_of(inner)
    return bool(host and (host.endswith(outer) or host.startswith("www.") or ":" in host))


def quoted(path: str) -> str:
    """A path as its URL had it, before the crawler turned `%20` into a space."""
    return quote(path, safe="/?&=%:@!$'()*+,;~[]", errors="surrogateescape")


def caret_url(name: str) -> str | None:
    """The URL of a file named as WebKB names them, with `^` for `/`."""
    file = name.rpartition("/")[2]
    found = CARET_URL.match(file)
    return f"{found[1]}:/{file[found.end() :].replace('^', '/')}" if found else None


def with_outside_links(html: bytes, place: Place) -> bytes:
    """Restore links to other hosts. Crawlers turn them into paths that climb out of this host's folder."""
    climb = b"../" * (place.path.count("/") + 1)
    if climb not in html:
        return html

    def restored(link: re.Match[bytes]) -> bytes:
        host = host_of(link[2].decode().replace("%3A", ":"))
        return b"%shttp://%s/" % (link[1], host.encode()) if host else link[0]

    return re.sub(rb"""((?i:href)=["']?)%s([\w.:+%%-]{1,260})/""" % re.escape(climb), restored, html)

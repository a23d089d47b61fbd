"""Fail if a built site has a broken link or anchor or a picture with no alt text, or loads from the network."""

import re
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    """A page's anchors, the addresses that it links to, and those that it loads."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors, self.links, self.loads = set[str](), set[str](), set[str]()
        self.undescribed = 0
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.undescribed += tag == "img" and not dict(attrs).get("alt")
        for name, value in attrs:
            if name == "id" and value:
                self.anchors.add(value)
            elif name in ("href", "src", "srcset") and value and not value.startswith("data:"):
                (self.links if tag == "a" else self.loads).add(value)


def site_faults(site: Path) -> Iterator[str]:
    """Links to other sites are not followed."""
    pages = {path.resolve(): Page(path) for path in sorted(site.rglob("*.html"))}
    if not pages:
        yield f"{site} has no pages"
    for path, page in pages.items():
        if page.undescribed:
            yield f"{path.relative_to(site.resolve())} has {page.undescribed} picture(s) with no alt text"
        for address in sorted(page.links | page.loads):
            parts, name = urlsplit(address), path.relative_to(site.resolve())
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            if parts.scheme or parts.netloc:
                if address in page.loads:
                    yield f"{name} loads {address} from the network"
            elif not target.exists() or target.suffix == ".ipynb":
                yield f"{name} links to {address}, which is no part of the site"
            elif parts.fragment and target in pages and unquote(parts.fragment) not in pages[target].anchors:
                yield f"{name} links to {address}, which has no such anchor"
    for sheet in sorted(site.rglob("*.css")):
        for address in re.findall(r"""(?:url\(|@import)\s*["']?((?:https?:)?//[^"')\s]+)""", sheet.read_text("utf-8")):
            yield f"{sheet.relative_to(site)} loads {address} from the network"


if __name__ == "__main__":
    faults = list(site_faults(Path(sys.argv[1])))
    print("\n".join(faults) or "Every link within the site leads somewhere, and no page needs the network.")
    sys.exit(bool(faults))

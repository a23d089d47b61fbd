"""Quarto loads jQuery and RequireJS from the web on any page with an HTML output. Our tables need neither."""

import re
import sys
from pathlib import Path

UNUSED = re.compile(r"<script[^>]*/npm/(jquery|requirejs)@[^>]*></script>|<script[^>]*>define\('jquery',[^<]*</script>")

if __name__ == "__main__":
    for page in Path(sys.argv[1]).rglob("*.html"):
        page.write_text(UNUSED.sub("", page.read_text(encoding="utf-8")), encoding="utf-8")

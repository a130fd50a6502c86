"""USDA's names as people would say them."""

import re

_SHORTHAND = re.compile(
    r",? ?\(?\b(NFS|NS as to[^,]*|all flavors|all types|as ingredient[^,]*|for use [^,]*)\b\)?"
)
_MOST_TURNED_WORDS = 2
_TRAILING = ("with", "no", "from", "made", "in", "on", "not", "fat", "ready-to-drink", "raw")


def everyday_title(usda_name: str) -> str:
    """ "Soup, noodle, NFS" is "Noodle soup"."""
    sort, *details = _SHORTHAND.sub("", usda_name).split(", ")
    kind = details[0].split() if details else []
    is_turned = 0 < len(kind) <= _MOST_TURNED_WORDS and kind[0] not in _TRAILING
    if is_turned and " " not in sort and "(" not in details[0]:
        sort = f"{details.pop(0)} {sort.lower()}"
    title = ", ".join([sort, *details])
    return title[:1].upper() + title[1:]

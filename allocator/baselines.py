"""Which of two named things is the earlier, such as before.txt and after.txt."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

Named = TypeVar("Named")

_EARLIER = "before pre old baseline base original orig unpatched without master main upstream slow"
_LATER = "after post new patched patch patches with fix fixed fast optimized optimised"
_RANKS = dict.fromkeys(_EARLIER.split(), -1) | dict.fromkeys(_LATER.split(), 1)


def baseline_first(pair: Sequence[Named], key: Callable[[Named], str] = str) -> list[Named]:
    """Goes by the first telling word that is in only one name. With none, the order stays."""
    spelt_out = (key(each).replace("w/o", "without") for each in pair)
    words = [[w.lower() for w in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)] for name in spelt_out]
    telling = _RANKS.keys() - set(words[0]).intersection(*words)
    # "master" may only say what was measured, as in master-after.txt, so it counts last.
    weak = ("master", "main")
    found = [sorted((w for w in name if w in telling), key=weak.__contains__) for name in words]
    ranks = [_RANKS[name[0]] if name else 0 for name in found]
    return [pair[place] for place in sorted(range(len(pair)), key=ranks.__getitem__)]

"""When two labels are the same class."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from edge_tongue.data.labels.constitutions import constitution
from edge_tongue.runtime.text import fold, listing

log = logging.getLogger(__name__)


def class_key(label: str) -> str:
    """Blind to case, spacing, a full stop, and which of a constitution's names is used."""
    # A column of whole numbers with one gap in it is often saved as 1.0, 2.0.
    whole = re.sub(r"^(-?\d+)[.,]0$", r"\1", fold(label).rstrip(".。"))
    return constitution(label) or re.sub(r"[\s_]+", " ", whole).strip()


def class_names(labels: Iterable[str]) -> dict[str, str]:
    """For each label, its class: the English name if all are constitutions, or else the class's
    commonest spelling."""
    counts = Counter(labels)
    if all(map(constitution, counts)):
        return {label: class_key(label) for label in counts}
    spellings = defaultdict(list)
    for label, _ in counts.most_common():
        spellings[class_key(label)].append(label)
    for same in spellings.values():
        if len(same) > 1:
            log.warning("The labels %s are read as one class.", listing(same))
    return {label: same[0] for same in spellings.values() for label in same}

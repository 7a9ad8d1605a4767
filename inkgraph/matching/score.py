"""The score of a match: `exp(-penalty)`, where the penalty is a weighted sum of what speaks against it.

Every term is a ratio that does not depend on the symbol's size or complexity, so that a score means
the same for every example. `evidence` and `surplus` measure the terms; docs/matching.md explains them.
"""

import numpy as np

from inkgraph.graphs import Floats

ACCEPTED = 0.75
DOUBTFUL = 0.64
"""Scores between the two are shown as near misses."""
LOWEST = 0.45
"""Nothing that scores less resembles the example."""

(
    # The pose alone
    SQUASHED,
    STRETCHED,
    TINY,
    SHRUNK,
    # What the example has and the page lacks
    MISSING,
    HOLE,
    LEADS_MISSING,
    CLUTTER_MISSING,
    BENT,
    MISFIT,
    ASKEW,
    FAINT,
    BORROWED,
    CONTINUED,
    OUTLINED,
    # Fills
    FILL_MISSING,
    FILL_SHARE,
    FILL_EXTRA,
    # What the page has and the example lacks
    EXTRA,
    ENTERING,
    ATTACHED,
    IN_CROP,
    # Letters and other small marks
    MARKS_ABSENT,
    MARKS_MISSING,
    MARKS_EXTRA,
    TERMS,
) = range(26)

_WEIGHTS = {
    SQUASHED: 0.5,
    STRETCHED: 0.25,
    TINY: 0.35,
    SHRUNK: 0.6,
    MISSING: 2.0,
    HOLE: 0.6,
    LEADS_MISSING: 0.17,
    CLUTTER_MISSING: 0.08,
    BENT: 0.17,
    MISFIT: 0.1,
    ASKEW: 1.0,
    FAINT: 1.5,
    BORROWED: 0.2,
    CONTINUED: 0.4,
    OUTLINED: 0.5,
    FILL_MISSING: 1.0,
    FILL_SHARE: 0.55,
    FILL_EXTRA: 3.8,
    EXTRA: 0.6,
    ENTERING: 0.05,
    ATTACHED: 0.1,
    IN_CROP: 0.25,
    MARKS_ABSENT: 0.55,
    MARKS_MISSING: 0.25,
    MARKS_EXTRA: 0.12,
}


def weights(text: float = 1.0) -> Floats:
    """The weight of each term. `text` scales the cost of other text: 0 ignores it."""
    table = np.array([_WEIGHTS[term] for term in range(TERMS)], np.float32)
    table[[MARKS_MISSING, MARKS_EXTRA]] *= text
    table[MARKS_ABSENT] *= min(4 * text, 1)
    return table

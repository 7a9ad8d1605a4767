"""The votes of the five matchers that judge regions, combined. The thesis leaves this open (9.2)."""

import numpy as np

from inkgraph.matching.methods import dual_walks, hierarchy, ilp, product_graph, regions
from inkgraph.matching.methods.windows import Verdict, Window

OTHERS = product_graph.match, ilp.match, regions.match, hierarchy.match
WORTH_ASKING = 0.52
UNSECONDED = 0.7  # what is left of a vote too low for the others to be asked
VOTERS = 4  # the lowest vote is dropped, as each graph has symbols that it describes badly


def match(window: Window) -> Verdict:
    """The quickest matcher fits the pose and turns the hopeless away. The rest get the mean of the votes."""
    first = dual_walks.match(window)
    if window.loose:
        return first
    if first.score < WORTH_ASKING:
        return first._replace(score=first.score * UNSECONDED)
    votes = sorted([first, *(other(window) for other in OTHERS)], key=lambda verdict: -verdict.score)
    score = float(np.mean([vote.score for vote in votes[:VOTERS]]))
    return votes[0]._replace(score=score, complete=all(vote.complete for vote in votes))

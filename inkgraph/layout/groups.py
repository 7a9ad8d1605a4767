"""Which pages belong together, and which groups a query has to look into."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from inkgraph.filenames import composed
from inkgraph.layout.distance import similarity_matrix
from inkgraph.layout.graph import Layout

RELATED = 0.02  # the similarity that pages of one kind have at the least
LINKED = 0.4  # clusters merge down to this share of what their pages score with their nearest neighbours
NEIGHBOUR = 3  # the neighbour that sets a page's standard. The nearest may be a mere rescan.
RIVAL = 0.6  # a group is searched if its median scores this share of the best median's score


@dataclass(frozen=True)
class Grouping:
    """An archive's settings for its groups."""

    labels: Mapping[str, str] = field(default_factory=dict)  # by the end of a document's path
    folders: bool = True
    median: str = "mean"
    clustered: int = 0  # how many pages there were to cluster when that was last done afresh

    def label(self, path: str) -> str | None:
        return next((self.labels[ending] for ending in _endings(path) if ending in self.labels), None)

    def unused(self, paths: Iterable[str]) -> list[str]:
        """The labelled names that none of these paths ends in."""
        endings = {ending for path in paths for ending in _endings(path)}
        return [name for name in self.labels if name not in endings]


def _endings(path: str) -> Iterator[str]:
    """The longest first."""
    parts = PurePath(composed(path)).parts
    return (PurePath(*parts[start:]).as_posix() for start in range(len(parts)))


def folder_names(paths: Sequence[str]) -> dict[str, str]:
    """Each file's folder, named from where the folders part. Files that are all in one folder get none."""
    folders = {os.path.dirname(path) for path in paths}  # noqa: PTH120
    if len(folders) < 2:
        return {}
    root = PurePath(os.path.commonpath(folders))
    return {path: PurePath(path).parent.relative_to(root).as_posix() for path in paths}


def cluster(layouts: list[Layout]) -> list[list[int]]:
    """The rows of each cluster, the largest first, by average linkage.

    Filled-in forms of one kind score far less than blank ones do. So each similarity is measured against
    what its two pages score with their near neighbours.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(layouts) < 2:
        return [[0]] * len(layouts)
    scores = similarity_matrix(layouts)
    ranked = -np.sort(-scores, axis=1)
    standard = np.maximum(ranked[:, min(NEIGHBOUR, len(layouts) - 1)], ranked[:, 1] / 2).clip(
        RELATED / LINKED
    )
    relative = (scores / np.sqrt(np.outer(standard, standard))).clip(0, 1)
    tree = linkage(1 - relative[np.triu_indices(len(layouts), 1)], "average")
    labels = fcluster(tree, 1 - LINKED, "distance")
    return sorted((np.flatnonzero(labels == k).tolist() for k in set(labels)), key=lambda r: (-len(r), r[0]))


def nearest_groups(scores: NDArray[np.floating], members: Sequence[Set[int]], k: int) -> list[int]:
    """The groups to search, given their medians' scores: enough for k pages, and all that rival the best."""
    chosen: list[int] = []
    pages: set[int] = set()
    for group in np.argsort(-scores, kind="stable").tolist():
        if len(pages) >= k and scores[group] < RIVAL * scores[chosen[0]]:
            break
        chosen.append(group)
        pages.update(members[group])
    return chosen

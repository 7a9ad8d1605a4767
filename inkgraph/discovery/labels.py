"""Label shapes by clustering their moments: complete linkage, cut where Calinski-Harabasz is highest."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.cluster.vq import vq

from inkgraph.graphs import Floats

CLUSTERED = 2000  # linkage is quadratic, so the shapes beyond these take the label of the nearest
WIDTHS = np.geomspace(0.5, 0.12, 10)
"""The cuts that are compared. A wider cluster mixes plainly different shapes, and a narrower one is noise."""


def labels_of(moments: Floats) -> NDArray[np.intp]:
    """The cluster of each row."""
    if len(moments) < 2:
        return np.zeros(len(moments), np.intp)
    sample = np.random.default_rng(0).permutation(moments)[:CLUSTERED]
    tree = linkage(sample, "complete")
    cuts = (fcluster(tree, width, "distance") - 1 for width in WIDTHS)
    best = max(cuts, key=lambda labels: calinski_harabasz(sample, labels))
    return best[vq(moments, sample)[0]].astype(np.intp)


def calinski_harabasz(points: Floats, labels: NDArray[np.integer]) -> float:
    """The variance between clusters over that within them, each by its degrees of freedom."""
    sizes = np.bincount(labels)
    means = np.column_stack([np.bincount(labels, column) for column in points.T]) / sizes[:, None]
    between = sizes @ ((means - points.mean(axis=0)) ** 2).sum(axis=1) / max(len(sizes) - 1, 1)
    within = ((points - means[labels]) ** 2).sum() / max(len(points) - len(sizes), 1)
    return float(between / (within + 1e-12))

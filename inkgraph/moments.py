"""Zernike moments of sets of segments, whose magnitudes ignore position, angle, scale and mirroring."""

from math import factorial

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Paths


def zernike(paths: Paths, order: int) -> Floats:
    """(p, m) magnitudes of the moments from order 2 up to `order`. No path may be empty.

    Each path is taken as a wire of unit mass, in the least disc about its centroid that holds it.
    Gauss-Legendre points along the segments make the integrals exact.
    """
    firsts, owner = paths.starts[:-1], np.repeat(np.arange(len(paths.starts) - 1), np.diff(paths.starts))
    ends = paths.segments[:, 0::2].astype(np.float64) + 1j * paths.segments[:, 1::2]
    mass = np.abs(ends[:, 1] - ends[:, 0])
    mass /= np.add.reduceat(mass, firsts)[owner]
    ends -= np.add.reduceat(mass * ends.mean(axis=1), firsts)[owner, None]
    ends /= np.maximum.reduceat(np.abs(ends).max(axis=1), firsts)[owner, None]
    nodes, weights = np.polynomial.legendre.leggauss(order // 2 + 1)
    points = ends @ np.array([1 - nodes, 1 + nodes]) / 2
    squared = points.real**2 + points.imag**2
    magnitudes, turned = [], np.outer(mass, weights / 2).astype(complex)
    for m in range(order + 1):
        for n in range(m if m > 1 else m + 2, order + 1, 2):
            terms = (np.polyval(_radial(n, m), squared) * turned).sum(axis=1)
            magnitudes.append(np.abs(np.add.reduceat(terms, firsts)))
        turned *= points
    return np.column_stack(magnitudes).astype(np.float32)


def _radial(n: int, m: int) -> NDArray[np.float64]:
    """The radial polynomial over r**m, as coefficients of r**2 from the highest power down."""
    up, down = (n + m) // 2, (n - m) // 2
    return np.array(
        [
            (-1) ** s * factorial(n - s) / (factorial(s) * factorial(up - s) * factorial(down - s))
            for s in range(down + 1)
        ]
    )

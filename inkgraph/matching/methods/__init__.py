"""The published graph matchers, one to a module. docs/methods.md compares them.

"The thesis" is Dutta, "Inexact subgraph matching applied to symbol spotting in graphical documents" (2014).
"""

from enum import StrEnum


class Method(StrEnum):
    DEFAULT = "default"
    PATHS = "paths"
    DUAL_WALKS = "dual-walks"
    PRODUCT_GRAPH = "product-graph"
    REGIONS = "regions"
    HIERARCHY = "hierarchy"
    ILP = "ilp"
    ENSEMBLE = "ensemble"

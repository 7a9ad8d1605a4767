"""A search engine for archives of line drawings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inkgraph.errors import DatabaseError, InkgraphError, InputError

if TYPE_CHECKING:
    from inkgraph.archive import Archive
    from inkgraph.evaluation.recognition import recognize
    from inkgraph.reports import Report, Status
    from inkgraph.requests import Crop, Limits
    from inkgraph.results import Count, Hit, Results

__all__ = [
    "Archive",
    "Count",
    "Crop",
    "DatabaseError",
    "Hit",
    "InkgraphError",
    "InputError",
    "Limits",
    "Report",
    "Results",
    "Status",
    "recognize",
]

# Imported on first use, so that `inkgraph --help` loads neither numpy nor the driver.
_MODULES = {
    "Archive": "archive",
    "Count": "results",
    "Crop": "requests",
    "Hit": "results",
    "Limits": "requests",
    "Report": "reports",
    "Results": "results",
    "Status": "reports",
    "recognize": "evaluation.recognition",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

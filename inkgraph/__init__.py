"""A search engine for archives of line drawings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inkgraph.errors import DatabaseError, InkgraphError, InputError

if TYPE_CHECKING:
    from inkgraph.archive import Archive
    from inkgraph.jobs.recognition import recognize
    from inkgraph.types.documents import Report, Status
    from inkgraph.types.hits import Count, Hit, Results
    from inkgraph.types.requests import Crop, Limits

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
    "Count": "types.hits",
    "Crop": "types.requests",
    "Hit": "types.hits",
    "Limits": "types.requests",
    "Report": "types.documents",
    "Results": "types.hits",
    "Status": "types.documents",
    "recognize": "jobs.recognition",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

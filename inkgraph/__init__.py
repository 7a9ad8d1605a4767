"""A search engine for archives of line drawings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inkgraph.errors import DatabaseError, InkgraphError, InputError, UsageError

if TYPE_CHECKING:
    from inkgraph.archive import Archive
    from inkgraph.ingest.readers import skip_reason
    from inkgraph.jobs.recognition import recognize
    from inkgraph.matching.score import ACCEPTED, DOUBTFUL
    from inkgraph.types.documents import Report, Status
    from inkgraph.types.hits import Count, Hit, Results
    from inkgraph.types.requests import Crop, Limits

__all__ = [
    "ACCEPTED",
    "DOUBTFUL",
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
    "UsageError",
    "recognize",
    "skip_reason",
]

# Imported on first use, so that `inkgraph --help` loads neither numpy nor the driver.
_MODULES = {
    "ACCEPTED": "matching.score",
    "DOUBTFUL": "matching.score",
    "Archive": "archive",
    "Count": "types.hits",
    "Crop": "types.requests",
    "Hit": "types.hits",
    "Limits": "types.requests",
    "Report": "types.documents",
    "Results": "types.hits",
    "Status": "types.documents",
    "recognize": "jobs.recognition",
    "skip_reason": "ingest.readers",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

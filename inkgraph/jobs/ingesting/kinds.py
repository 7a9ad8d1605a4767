"""What a run takes its files for: their kind, and the region file of each."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inkgraph import filenames
from inkgraph.errors import UsageError, require_one_of
from inkgraph.ingest import files
from inkgraph.types.documents import Document

KINDS = ("drawing", "handwriting", "word", "layout")
WITH_REGIONS = ("handwriting", "layout")

log = logging.getLogger(__name__)


class Treatment:
    """Without a `kind`, documents stay what they were, the `forgotten` too, and new files are drawings."""

    def __init__(
        self,
        kind: str | None = None,
        regions: filenames.PathLike | None = None,
        forgotten: Iterable[Document] = (),
    ) -> None:
        if kind is not None:
            require_one_of("kind", kind, KINDS)
        self._kind, self._folder = kind, None
        self._forgotten = {document.path: document for document in forgotten}
        if regions is not None:
            from inkgraph.ingest.outlines import RegionFolder

            if kind not in WITH_REGIONS:
                raise UsageError(f"Regions go with the kind {' or '.join(WITH_REGIONS)}.")
            self._folder = RegionFolder(filenames.canonical(regions))

    def region_files(self, known: Iterable[Document]) -> set[str]:
        """Those that are in use, or that this run may use. An SVG among them is no page."""
        offered = map(str, self._folder.files if self._folder else ())
        return {*offered, *(document.regions for document in known if document.regions)}

    def applied(self, document: Document, before: Document | None) -> Document:
        """The document with its kind and its regions. `before` is what the archive had of it."""
        if self._kind is None:
            before = self._forgotten.get(document.path, before)
            return _as_before(document, before) if before else document
        file = self._folder.find(Path(document.path)) if self._folder else None
        if file:
            return replace(
                document, kind=self._kind, regions=str(file), regions_digest=files.digest(str(file))
            )
        if self._folder:
            log.warning("%s has no region file, so inkgraph segments it.", document.path)
        return replace(document, kind=self._kind, regions=None, regions_digest=None)


def _as_before(document: Document, before: Document) -> Document:
    digest = before.regions_digest
    if before.regions:
        with suppress(OSError):  # pages that are stored already do not need the file
            digest = files.digest(before.regions)
    return replace(document, kind=before.kind, regions=before.regions, regions_digest=digest)

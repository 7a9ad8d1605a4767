"""Compares the files on disk with the documents in an archive, and decides what each needs."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from inkgraph.errors import InputError
from inkgraph.filenames import within
from inkgraph.ingest import files
from inkgraph.jobs.ingesting.kinds import Treatment
from inkgraph.types.documents import Document, Outcome, Status


@dataclass
class Plan:
    outcomes: list[Outcome] = field(default_factory=list)  # of all the paths that need no extraction
    linked: list[Document] = field(default_factory=list)  # to be published with pages that are stored already
    forgotten: set[str] = field(default_factory=set)
    new: dict[object, list[Document]] = field(default_factory=dict)  # copies, as yet without pages


def make_plan(
    roots: Sequence[Path], known: Mapping[str, Document], version: int, prune: bool, treatment: Treatment
) -> Plan:
    """Only files whose size or times have changed are opened."""
    plan = Plan()
    usable = {path: document for path, document in known.items() if document.extraction == version}
    found = list(files.walk(roots))
    touched, untouched, region_files = [], [], treatment.region_files(known.values())
    for item in found:
        if isinstance(item, Outcome):
            plan.outcomes.append(item)
        elif item.path in region_files:
            plan.outcomes.append(Outcome(item.path, Status.SKIPPED, detail="a region file"))
        elif item.path in usable and usable[item.path].stamp == item.stamp:
            untouched.append(usable[item.path])
        else:
            touched.append(item)
    twins: dict[object, list[Document]] = {}
    for document in usable.values():
        twins.setdefault(document.content, []).append(document)
    for document in _treated(untouched + _identify(touched, version, plan), known, treatment, plan):
        if document == usable.get(document.path):
            plan.outcomes.append(Outcome(document.path, Status.UNCHANGED, len(document.page_ids)))
        elif document.content in twins:
            _link(document, known.get(document.path), twins[document.content], plan)
        else:
            # The ending chooses the reader, and a misnamed copy must not make the others fail.
            plan.new.setdefault((document.content, Path(document.path).suffix.lower()), []).append(document)
    if prune:
        _prune(roots, known, {item.path for item in found if isinstance(item, files.File)}, plan)
    return plan


def _identify(touched: list[files.File], version: int, plan: Plan) -> list[Document]:
    """Read the files for their digests. Those that cannot be read have failed."""
    mount_point = cache(files.mount_point)

    def identify(file: files.File) -> Document | Outcome:
        try:
            mount = mount_point(Path(file.path).parent)
            return Document(file.path, (), files.digest(file.path), file.stamp, mount, version)
        except OSError as error:
            return Outcome(file.path, Status.FAILED, detail=error.strerror or str(error))

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(identify, touched))
    plan.outcomes += [result for result in results if isinstance(result, Outcome)]
    return [result for result in results if isinstance(result, Document)]


def _treated(
    documents: list[Document], known: Mapping[str, Document], treatment: Treatment, plan: Plan
) -> Iterator[Document]:
    """Give each its kind and its region file. A file that was moved or copied is known by its bytes."""
    by_digest = {document.digest: document for document in known.values()}
    for document in documents:
        try:
            yield treatment.applied(document, known.get(document.path) or by_digest.get(document.digest))
        except (InputError, OSError) as error:
            cause = error.cause if isinstance(error, InputError) else str(error)
            plan.outcomes.append(Outcome(document.path, Status.FAILED, detail=cause))


def _link(document: Document, before: Document | None, twins: list[Document], plan: Plan) -> None:
    """Give a file the pages of a document with the same content. If that one's file is gone, this is it."""
    twin = twins[0]
    if before and before in twins:
        twin, status, detail = before, Status.UNCHANGED, ""
    elif gone := next((t for t in twins if t.path not in plan.forgotten and files.is_gone(t.path)), None):
        status, detail = Status.MOVED, gone.path
        plan.forgotten.add(gone.path)
    else:
        status, detail = Status.REPLACED if before else Status.COPIED, twin.path
    plan.linked.append(replace(document, page_ids=twin.page_ids))
    plan.outcomes.append(Outcome(document.path, status, len(twin.page_ids), detail))


def _prune(roots: Sequence[Path], known: Mapping[str, Document], present: set[str], plan: Plan) -> None:
    missing = known.keys() - present - plan.forgotten
    for root in roots:
        # Where no drive is mounted there is an empty folder, or none.
        deserted = not within(present, root)
        for path in filter(files.is_gone, within(missing, root)):
            missing.remove(path)
            pages = len(known[path].page_ids)
            if deserted or files.is_away(known[path]):
                detail = "missing, but its drive may be unmounted; `inkgraph remove` forgets it"
                plan.outcomes.append(Outcome(path, Status.KEPT, pages, detail))
            else:
                plan.forgotten.add(path)
                plan.outcomes.append(Outcome(path, Status.PRUNED, pages))

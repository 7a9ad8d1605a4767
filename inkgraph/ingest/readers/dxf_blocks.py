"""The blocks that a DXF layout uses: their limits, and what ezdxf would misplace or lose in them."""

from ezdxf.entities import Insert
from ezdxf.explode import attrib_to_text
from ezdxf.layouts import BaseLayout, BlockLayout, Layout

from inkgraph.ingest.readers.limits import MAX_NESTING, MAX_SHAPES, check


def prepare_blocks(layout: Layout) -> None:
    """Refuse a layout that is too large once its blocks are expanded, and make those fit to be drawn."""
    sizes: dict[str, tuple[int, int]] = {}
    check(_expanded_size(layout, sizes, 0)[0], MAX_SHAPES, "shapes on a page")
    for name in sizes:
        _make_plain(layout.doc.blocks[name])


def _expanded_size(layout: BaseLayout, known: dict[str, tuple[int, int]], depth: int) -> tuple[int, int]:
    """How many entities the layout has once its blocks are expanded, and how deeply they nest."""
    check(depth, MAX_NESTING, "blocks within blocks")
    entities = nesting = 0
    for entity in layout:
        entities += 1
        if isinstance(entity, Insert) and (block := entity.block()) is not None:
            if block.name not in known:
                known[block.name] = _expanded_size(block, known, depth + 1)
            entities += entity.mcount * max(1, known[block.name][0])
            nesting = max(nesting, known[block.name][1] + 1)
    check(nesting, MAX_NESTING, "blocks within blocks")
    return entities, nesting


def _make_plain(block: BlockLayout) -> None:
    """Arrays become single inserts, and constant attributes text.

    ezdxf neither scales nor mirrors an array's spacing with its block. It draws only the attributes that an
    insert carries, and a constant one is in the block alone.
    """
    for array in [entity for entity in block if isinstance(entity, Insert) and entity.mcount > 1]:
        for insert in array.multi_insert():
            block.add_entity(insert)
        block.delete_entity(array)
    for attribute in list(block.attdefs()):
        if attribute.is_const and not attribute.is_invisible:
            block.add_entity(attrib_to_text(attribute))  # type: ignore[arg-type]
            block.delete_entity(attribute)

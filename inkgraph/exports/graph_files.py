"""A stored graph as networkx, GraphML or GXL, and GXL as networkx."""

from collections.abc import Callable, Iterable, Mapping
from typing import IO, Any
from xml.etree import ElementTree

import networkx as nx

from inkgraph.filenames import PathLike
from inkgraph.ingest.textfiles import reading

Properties = Mapping[str, Any]

GXL_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}
GXL_READERS: dict[str, Callable[[str], Any]] = {
    "bool": lambda text: text.strip().lower() == "true",
    **dict.fromkeys(("int", "integer"), int),  # the second names are those of the IAM graph database
    **dict.fromkeys(("float", "double"), float),
}


def to_networkx(
    nodes: Iterable[Properties], edges: Iterable[tuple[int, int, str, Properties]], directed: bool
) -> nx.Graph:
    """Nodes are known by their `row`, and each edge has its relationship's `type`."""
    graph = nx.DiGraph() if directed else nx.Graph()
    for node in sorted(nodes, key=lambda node: node["row"]):
        graph.add_node(node["row"], **{name: node[name] for name in sorted(node) if name != "row"})
    for tail, head, type, properties in sorted(edges, key=lambda edge: edge[:3]):
        graph.add_edge(tail, head, type=type, **dict(sorted(properties.items())))
    return graph


def write_graphml(graph: nx.Graph, file: IO[bytes]) -> None:
    nx.write_graphml_xml(graph, file)


def write_gxl(graph: nx.Graph, file: IO[bytes]) -> None:
    """Write the Graph eXchange Language, in which graph-matching tools and data sets keep their graphs."""
    root = ElementTree.Element("gxl")
    mode = "directed" if graph.is_directed() else "undirected"
    body = ElementTree.SubElement(root, "graph", id=graph.name or "page", edgeids="false", edgemode=mode)
    _add_attributes(body, {name: value for name, value in graph.graph.items() if name != "name"})
    for node, properties in graph.nodes(data=True):
        _add_attributes(ElementTree.SubElement(body, "node", id=f"_{node}"), properties)
    for tail, head, properties in graph.edges(data=True):
        _add_attributes(
            ElementTree.SubElement(body, "edge", {"from": f"_{tail}", "to": f"_{head}"}), properties
        )
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)


def read_gxl(path: PathLike) -> nx.Graph:
    """The first graph in a GXL file, with its attributes. Nodes are known by their ids. No DTD is loaded."""
    with reading(path):
        body = ElementTree.parse(path).find("graph")
        if body is None:
            raise ValueError("it is not GXL, or has no graph")
        graph = nx.Graph() if "undirected" in body.get("edgemode", "directed") else nx.DiGraph()
        graph.graph.update(_attributes(body), name=body.get("id", ""))
        graph.add_nodes_from((node.attrib["id"], _attributes(node)) for node in body.findall("node"))
        graph.add_edges_from((e.attrib["from"], e.attrib["to"], _attributes(e)) for e in body.findall("edge"))
    return graph


def _attributes(element: ElementTree.Element) -> dict[str, Any]:
    values = {attribute.attrib["name"]: attribute[0] for attribute in element.findall("attr")}
    return {name: GXL_READERS.get(v.tag.lower(), str)(v.text or "") for name, v in values.items()}


def _add_attributes(element: ElementTree.Element, properties: Properties) -> None:
    for name, value in properties.items():
        attribute = ElementTree.SubElement(element, "attr", name=name)
        text = str(value).lower() if isinstance(value, bool) else str(value)
        ElementTree.SubElement(attribute, GXL_TYPES[type(value)]).text = text

"""A stored graph as networkx, GraphML or GXL."""

from collections.abc import Iterable, Mapping
from typing import IO, Any
from xml.etree import ElementTree

import networkx as nx

Properties = Mapping[str, Any]

GXL_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}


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
    body = ElementTree.SubElement(root, "graph", id="page", edgeids="false", edgemode=mode)
    for node, properties in graph.nodes(data=True):
        _add_attributes(ElementTree.SubElement(body, "node", id=f"_{node}"), properties)
    for tail, head, properties in graph.edges(data=True):
        _add_attributes(
            ElementTree.SubElement(body, "edge", {"from": f"_{tail}", "to": f"_{head}"}), properties
        )
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)


def _add_attributes(element: ElementTree.Element, properties: Properties) -> None:
    for name, value in properties.items():
        attribute = ElementTree.SubElement(element, "attr", name=name)
        text = str(value).lower() if isinstance(value, bool) else str(value)
        ElementTree.SubElement(attribute, GXL_TYPES[type(value)]).text = text

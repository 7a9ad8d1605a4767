"""SVG's style sheets and style attributes."""

import re
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
from tinycss2.ast import FunctionBlock, Node

Style = dict[str, str]

_PROPERTIES = frozenset(
    {"display", "visibility", "fill", "stroke", "stroke-width", "vector-effect"}
    | {"font-size", "text-anchor", "dominant-baseline", "marker", "marker-start", "marker-end"}
)
_FONT_SIZE = re.compile(r"[\d.]+(?:px|pt|pc|mm|cm|in|em|%)")
_VARIABLE = re.compile(r"(--[\w-]+)\s*:([^;}]*)")
_CHOICE = re.compile(r"(?:var|light-dark)\(")
_INDIRECTIONS = 4  # Variables may name each other in a circle.


def resolve_choices(root: Element) -> None:
    """Write `var()` and `light-dark()` out. draw.io uses them for all colours, and resvg draws no such line.

    A variable has its first value throughout the document.
    """
    sheets = list(root.iter("style"))
    styles = [*(sheet.text or "" for sheet in sheets), *(each.get("style", "") for each in root.iter())]
    variables = dict(reversed(_VARIABLE.findall(";".join(styles))))
    for sheet in sheets:
        sheet.text = _resolved(sheet.text or "", variables)
    for element in root.iter():
        for name in element.attrib.keys() & {"style", "fill", "stroke", "stroke-width"}:
            element.set(name, _resolved(element.attrib[name], variables))


def _resolved(css: str, variables: Style, depth: int = 0) -> str:
    def written(token: Node) -> str:
        if token.type == "{} block":
            return f"{{{''.join(map(written, token.content))}}}"
        if isinstance(token, FunctionBlock) and token.lower_name in ("var", "light-dark"):
            comma = token.arguments.index(",") if "," in token.arguments else len(token.arguments)
            first, rest = map(tinycss2.serialize, (token.arguments[:comma], token.arguments[comma + 1 :]))
            chosen = variables.get(first.strip(), rest) if token.lower_name == "var" else first
            return _resolved(chosen.strip(), variables, depth + 1)
        return "" if token.type == "error" else token.serialize()

    if depth > _INDIRECTIONS or not _CHOICE.search(css):
        return css
    return "".join(map(written, tinycss2.parse_component_value_list(css)))


def declared_styles(root: Element) -> dict[Element, Style]:
    """What each element says of the properties that bear on layout, in attributes and in CSS."""
    rules = _style_sheets(root)
    styles = {}
    for node in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        element = node.etree_element
        style = {name: value.strip() for name, value in element.items() if name in _PROPERTIES}
        for *_, declarations in rules.match(node):
            style |= declarations
        style |= _declarations(element.get("style", ""))
        styles[element] = {name: value for name, value in style.items() if value != "inherit"}
    return styles


def _style_sheets(root: Element) -> cssselect2.Matcher:
    rules = cssselect2.Matcher()
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule":
                with suppress(cssselect2.SelectorError):  # CSS drops a rule that it cannot read.
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        rules.add_selector(selector, _declarations(tinycss2.serialize(rule.content)))
    return rules


@lru_cache(maxsize=1024)
def _declarations(css: str) -> Style:
    style = {}
    for declaration in tinycss2.parse_blocks_contents(css):
        if declaration.type == "declaration":
            name, value = declaration.lower_name, tinycss2.serialize(declaration.value).strip()
            if name in _PROPERTIES:
                style[name] = value
            elif name == "font" and (size := _FONT_SIZE.search(value)):
                style["font-size"] = size[0]
    return style

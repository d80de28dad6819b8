"""A program as a tree of source templates, and the smaller trees that the reducer tries.

A template is well defined whatever its holes hold, so every smaller tree is a valid test too.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

BLOCK, STATEMENT, FIXED = "block", "statement", "fixed"
SELF = "@"  # in names at file scope: stands for the kernel's own name


@dataclass(frozen=True)
class Node:
    kind: str  # one of the three above, or the type of an expression
    template: str
    children: tuple["Node", ...] = ()
    simpler: str = ""  # a template that may replace this one
    serial: int = field(default_factory=itertools.count().__next__)  # survives edits inside

    def text(self) -> str:
        parts = [child.text() for child in self.children]
        if self.kind == BLOCK:
            return "\n".join(parts)
        return re.sub(r"\$(\d)", lambda hole: parts[int(hole[1])], self.template)


def block(nodes: list[Node]) -> Node:
    return Node(BLOCK, "", tuple(nodes))


def statement(template: str, *children: Node, simpler: str = "") -> Node:
    return Node(STATEMENT, template, children, simpler)


def fixed(template: str, *children: Node) -> Node:
    return Node(FIXED, template, children)


def definition(name: str, template: str, *children: Node) -> Node:
    """It is left out of the source once nothing else has its name."""
    return fixed(f"<{name}<\n{template}\n>{name}>", *children)


def without_unused(text: str) -> str:
    for name in reversed(re.findall(r"(?m)^<(\w+)<$", text)):
        before, _, rest = text.partition(f"<{name}<\n")
        inside, _, after = rest.partition(f"\n>{name}>")
        text = before + inside * bool(re.search(rf"\b{name}\b", after)) + after
    return text


def sequence(nodes: list[Node]) -> Node:
    """Unlike a block, it keeps every member."""
    half = len(nodes) // 2
    return fixed("$0\n$1", sequence(nodes[:half]), sequence(nodes[half:])) if half else nodes[0]


def source(program: Node, name: str) -> str:
    """A jump whose label is gone does nothing."""
    text = without_unused(program.text().replace(SELF, name))
    labels = set(re.findall(r"(?m)^(\w+):;", text))
    text = re.sub(r"goto (\w+);", lambda jump: jump[0] if jump[1] in labels else "{}", text)
    targets = set(re.findall(r"goto (\w+);", text))
    return re.sub(r"(?m)^(\w+):;\n", lambda label: label[0] if label[1] in targets else "", text)


def indented(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, text.splitlines()):
        lines.append("    " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"


def is_expression(node: Node) -> bool:
    return node.kind not in (BLOCK, STATEMENT, FIXED)


def replacements(node: Node) -> Iterator[Node]:
    if node.kind == BLOCK:
        count = len(node.children)
        for length in sorted({count, (count + 1) // 2, count // 4, 1} - {0}, reverse=True):
            for start in range(0, count, length):
                yield replace(
                    node, children=node.children[:start] + node.children[start + length :]
                )
    elif node.simpler:
        yield replace(node, template=node.simpler, simpler="")
    elif node.kind == STATEMENT:
        yield from (child for child in node.children if child.kind == BLOCK)
    elif is_expression(node) and node.children:
        yield Node(node.kind, f"({node.kind})1")
        yield from (inner for inner in descendants(node) if inner.kind == node.kind)


def descendants(node: Node) -> Iterator[Node]:
    for child in node.children:
        yield child
        yield from descendants(child)


@dataclass(frozen=True)
class Cut:
    """One way to shrink a tree."""

    path: tuple[int, ...]
    new: Node
    saved: int  # characters
    is_detail: bool
    key: tuple[object, ...]  # names the cut whatever else has changed

    def overlaps(self, other: "Cut") -> bool:
        return all(a == b for a, b in zip(self.path, other.path))


def edits(node: Node, path: tuple[int, ...] = ()) -> Iterator[Cut]:
    size = len(node.text())
    for smaller in replacements(node):
        kept = {child.serial for child in smaller.children}
        gone = [child.serial for child in node.children if child.serial not in kept]
        yield Cut(
            path,
            smaller,
            size - len(smaller.text()),
            is_expression(node),
            (node.serial, *gone) if node.kind == BLOCK else (node.serial, smaller.template),
        )
    for index, child in enumerate(node.children):
        if node.kind == BLOCK or f"${index}" in node.template:
            yield from edits(child, path + (index,))


def edited(node: Node, cut: Cut, depth: int = 0) -> Node:
    if depth == len(cut.path):
        return cut.new
    children = list(node.children)
    children[cut.path[depth]] = edited(children[cut.path[depth]], cut, depth + 1)
    return replace(node, children=tuple(children))

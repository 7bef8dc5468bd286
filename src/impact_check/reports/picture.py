"""A picture of the include graph in the languages of Graphviz and Mermaid. Arrows point at what is included."""

from impact_check.model.exploration import Picture
from impact_check.model.words import printable
from impact_check.reports.markup import mermaid_label

# Fill and outline
_COLOURS = {
    "focus": ("#ffd9a8", "#b45309"),
    "unit": ("#dcebff", "#3b6fb6"),
    "header": ("#ffffff", "#57606a"),
    "folder": ("#fff8dc", "#8a7433"),
    "external": ("#f1f2f4", "#8c959f"),
}
_SHAPES = {"folder": ", shape=folder, style=filled", "external": ', style="rounded,filled,dashed"'}


def as_dot(picture: Picture) -> str:
    names = [_dot_string(node.name) for node in picture.nodes]
    own, external = list[str](), list[str]()
    for name, node in zip(names, picture.nodes, strict=True):
        fill, outline = _COLOURS[node.kind]
        # Graphviz reads escapes and entities in a label.
        label = _dot_string(printable(node.label).replace("&", "&amp;"))
        looks = f'fillcolor="{fill}", color="{outline}"{_SHAPES.get(node.kind, "")}'
        (external if node.kind == "external" else own).append(f"  {name} [label={label}, {looks}];")
    lines = [
        "digraph includes {",
        '  graph [rankdir=LR, fontname="Helvetica", fontsize=11, nodesep=0.12, ranksep=0.3];',
        '  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, height=0.3];',
        '  edge [color="#6e7781", arrowsize=0.7];',
        *own,
    ]
    if external:
        frame = '    graph [label="external", style=dashed, color="#8c959f"];'
        lines += ["  subgraph cluster_external {", frame, *(f"  {line}" for line in external), "  }"]
    counts = {(arrow.source, arrow.target): arrow.includes for arrow in picture.arrows}
    for arrow in picture.arrows:
        # Folders often include each other. The stronger direction decides their order.
        is_backward = arrow.includes < counts.get((arrow.target, arrow.source), 0)
        traits = ["style=dotted"] * arrow.doubtful + ["constraint=false"] * is_backward
        if is_backward or picture.nodes[arrow.target].kind == "external":
            traits.append('color="#c8ced6"')
        if arrow.includes > 1:
            traits += [f'tooltip="{arrow.includes:,} includes"', f"penwidth={len(str(arrow.includes))}"]
        looks = f" [{', '.join(traits)}]" if traits else ""
        lines.append(f"  {names[arrow.source]} -> {names[arrow.target]}{looks};")
    return "\n".join([*lines, "}\n"])


def as_mermaid(picture: Picture) -> str:
    own, external = list[str](), list[str]()
    for number, node in enumerate(picture.nodes):
        (external if node.kind == "external" else own).append(f"  n{number}[{mermaid_label(node.label)}]:::{node.kind}")
    lines = ["flowchart LR", *own]
    if external:
        lines += ['  subgraph outside["external"]', *(f"  {line}" for line in external), "  end"]
    for arrow in picture.arrows:
        count = f"|{arrow.includes}|" if arrow.includes > 1 else ""
        lines.append(f"  n{arrow.source} {'-.->' if arrow.doubtful else '-->'}{count} n{arrow.target}")
    for kind, (fill, outline) in _COLOURS.items():
        lines.append(f"  classDef {kind} fill:{fill},stroke:{outline},color:#1f2328")
    return "\n".join(lines) + "\n"


def _dot_string(text: str) -> str:
    return '"' + printable(text.replace("\\", "\\\\")).replace('"', '\\"') + '"'

"""Checks that includes point one way: app to ui to core, and within core in the order of docs/architecture.md.

Also checks that no panel asks what kind of document is open.
"""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
order = re.findall(r"^\| `(\w+)/", (root / "docs/architecture.md").read_text(), re.MULTILINE)[1:]
folders = {folder.name for folder in (root / "core").iterdir() if folder.is_dir()}
assert folders == set(order), f"the manual and core/ differ in {folders ^ set(order)}"


def rank(path):
    return order.index(path.parts[1]) if path.parts[0] == "core" else len(order) + ["ui", "app", "tests"].index(path.parts[0])


wrong = []
for file in (path.relative_to(root) for top in ("core", "ui", "app") for path in (root / top).rglob("*.?pp")):
    for quote, name in re.findall(r'^#include (["<])(.*)[">]', (root / file).read_text(), re.MULTILINE):
        upward = quote == '"' and rank(Path(name)) > rank(file)
        has_qt = re.match(r"Q[A-Zs]", name) and file.parts[0] != "ui" and file.name != "window.cpp"
        has_driver = file.parts[0] == "ui" and re.match(r"CL/|core/device/\w+/", name)
        if upward or has_qt or has_driver:
            wrong.append(f"{file} includes {name}")
    if file.parts[0] == "ui" and file.parts[1] not in ("session", "window"):
        asked = re.findall(r"session\w*(?:\.|->)document\(|\b(?:can_edit|is_program|is_check)\(", (root / file).read_text())
        wrong += [f"{file} asks {question})" for question in asked]
assert not wrong, "\n".join(wrong)

"""import-linter sees circles among siblings only, and none through a package's own __init__."""

import ast

from tests.support.cli import CHECKOUT


def imports_by_module():
    paths = {
        ".".join(path.relative_to(CHECKOUT).with_suffix("").parts).replace(".__init__", ""): path
        for path in (CHECKOUT / "jetbench").rglob("*.py")
    }
    return {
        module: {
            f"{node.module}.{each.name}" if f"{node.module}.{each.name}" in paths else node.module
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom) and node.module in paths and not node.level
            for each in node.names
        }
        for module, path in paths.items()
    }


def test_no_module_imports_itself_by_way_of_others():
    left = imports_by_module()
    while any(imported.isdisjoint(left) for imported in left.values()):
        left = {name: imported for name, imported in left.items() if imported & set(left)}
    assert sorted(left) == []

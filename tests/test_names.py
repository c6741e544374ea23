import ast
from collections import defaultdict
from pathlib import Path

import chois_scene


def test_no_class_name_is_defined_twice():
    package, homes = Path(chois_scene.__file__).parent, defaultdict(list)
    for path in sorted(package.rglob("*.py")):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(path.relative_to(package)))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}

"""The package's imports point one way. They are read from the source, and nothing is run."""

import ast
from functools import cache
from pathlib import Path

import django_browser_ops

PACKAGE = django_browser_ops.__name__
ROOT = Path(django_browser_ops.__file__).parent

# A part may import from its own layer and from those below it.
LAYERS = [
    "management admin agents testing apps checks",
    "__init__ api proposals inline jobs worker dispatch reaper contexts monitoring",
    "lifecycle models migrations signals storage polling",
    "engine",
    "backends",
    "llm",
    "leased loop conf",
    "egress reading",
    "values errors extras",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}


def imported(node):
    """Yield the dotted names that are imported at run time, inside functions too."""
    children = ast.iter_child_nodes(node)
    match node:
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names):
            yield from (f"{module}.{alias.name}" for alias in names)
        case ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=otherwise):
            children = otherwise
    for child in children:
        yield from imported(child)


def part_of(name):
    """The part that holds a dotted name, which is given without the package."""
    part = name.partition(".")[0]
    return part if part in DEPTH else None


def modules():
    """Each module's dotted name without the package, and its file."""
    for path in sorted(ROOT.rglob("*.py")):
        yield ".".join(path.relative_to(ROOT).with_suffix("").parts), path


@cache
def imports():
    """Each import as its module, that module's part, and the name."""
    return [
        (module, part_of(module), name)
        for module, path in modules()
        for name in imported(ast.parse(path.read_bytes()))
    ]


def depth_of(name):
    # What is no part is a public name, from the package's own __init__.
    return DEPTH[part_of(name.removeprefix(f"{PACKAGE}.")) or "__init__"]


def importers_of(*libraries):
    return {part for _, part, name in imports() if name.partition(".")[0] in libraries}


def test_only_imports_for_type_checking_are_set_aside():
    source = "if TYPE_CHECKING: import a\nelse: import b\ndef f(): from c import d"
    assert list(imported(ast.parse(source))) == ["b", "c.d"]


def test_every_part_has_its_layer():
    assert {part_of(module) for module, _ in modules()} == set(DEPTH)


def test_imports_point_down():
    upward = [
        (module, name)
        for module, part, name in imports()
        if name.partition(".")[0] == PACKAGE and depth_of(name) < DEPTH[part]
    ]
    assert upward == []


def test_only_backends_import_a_browser_library():
    assert importers_of("playwright", "stagehand") == {"backends"}


def test_the_gate_reading_and_values_need_no_django():
    # These layers can import no other part, so Django cannot come in by a detour.
    lowest = {part for part, depth in DEPTH.items() if depth >= DEPTH["egress"]}
    assert lowest >= {"egress", "reading", "values"}
    assert importers_of("django", "django_rq") & lowest == set()

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def imported():
    for source in (ROOT / "inkgraph").rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            match node:
                case ast.Import(names):
                    yield from (alias.name.partition(".")[0] for alias in names)
                case ast.ImportFrom(module, level=0):
                    yield module.partition(".")[0]


def test_what_is_imported_is_declared_and_what_is_declared_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["solvers"] + extras["dask"]
    providers = packages_distributions()
    modules = set(imported()) - sys.stdlib_module_names - {"inkgraph"}
    used = {canonicalize_name(name) for module in modules for name in providers[module]}
    assert used | {"neo4j-rust-ext"} == {canonicalize_name(Requirement(line).name) for line in declared}

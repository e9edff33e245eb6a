"""A contract for import-linter: a class that many modules name, but that only one may build."""

import ast
from importlib.util import find_spec
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output


class BuiltBy(Contract):
    """Of the modules that import one of `classes`, only `builder` may call it or its `of`."""

    classes = fields.ListField(subfield=fields.StringField())
    builder = fields.StringField()

    def check(self, graph, verbose, **_):
        calls = [
            f"{module}, line {line}, builds its own {name}."
            for home, _, name in (path.rpartition(".") for path in self.classes)
            for module in sorted(graph.find_modules_that_directly_import(home) - {self.builder})
            for line in _lines_that_build(name, module)
        ]
        return ContractCheck(kept=not calls, metadata={"calls": calls})

    def render_broken_contract(self, check):
        for call in check.metadata["calls"]:
            output.print_error(call)


def _lines_that_build(name, module):
    root, *parts = module.split(".")
    path = Path(find_spec(root).origin).parent.joinpath(*parts)
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return [
        node.lineno
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in (name, f"{name}.of")
    ]

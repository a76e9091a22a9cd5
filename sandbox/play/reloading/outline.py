"""Splitting a source file into its functions and the rest, which runs when the file is loaded."""

import ast
import types
from typing import Any, NamedTuple

from sandbox.play.loading.closures import nested_code

Key = tuple[str, int]
"""A function's qualified name, and the number of earlier functions of that name, such as a property's getter."""
_PLAIN_DECORATORS = {"property", "setter", "staticmethod", "classmethod"}
"""The decorators that call a function as it is. Any other might have compiled the function, or cached its results."""


class Definition(NamedTuple):
    """One `def` at the top level of a module or of a class."""

    node: ast.FunctionDef
    code: types.CodeType

    @property
    def text(self) -> str:
        """The whole definition as text, without its comments, its layout and its line numbers."""
        return ast.dump(self.node)

    @property
    def header(self) -> list[Any]:
        """The decorators and the default values as text. Python evaluates them when the file is loaded."""
        positional, named = self._default_nodes
        nodes = (self.node.decorator_list, positional, named.values())
        return [list(named), *([*map(ast.dump, group)] for group in nodes)]

    @property
    def is_wrapped(self) -> bool:
        """Whether a decorator may stand between the function's callers and its code."""
        return not {ast.unparse(node).rpartition(".")[2] for node in self.node.decorator_list} <= _PLAIN_DECORATORS

    def defaults(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Return the defaults of the positional and the keyword-only parameters. Raise ValueError unless literal."""
        positional, named = self._default_nodes
        return tuple(map(ast.literal_eval, positional)), {name: ast.literal_eval(node) for name, node in named.items()}

    @property
    def _default_nodes(self) -> tuple[list[ast.expr], dict[str, ast.expr]]:
        named = zip(self.node.args.kwonlyargs, self.node.args.kw_defaults, strict=True)
        return self.node.args.defaults, {parameter.arg: node for parameter, node in named if node}


class Outline(NamedTuple):
    """A source file's definitions, and all its other statements as text."""

    statements: str
    definitions: dict[Key, Definition]
    imports_all: bool  # The file has a `from ... import *`.


def outline_of(source: bytes, code: types.CodeType) -> Outline:
    """Return the outline of a source file. `code` is the compiled form of `source`."""
    compiled = {(item.co_qualname, item.co_firstlineno): item for item in nested_code(code)}
    definitions: dict[Key, Definition] = {}

    def take_definitions(scope: ast.Module | ast.ClassDef, prefix: str) -> None:
        for node in scope.body:
            if isinstance(node, ast.ClassDef):
                take_definitions(node, f"{prefix}{node.name}.")
            elif isinstance(node, ast.FunctionDef):
                name, line = prefix + node.name, min([node.lineno, *(item.lineno for item in node.decorator_list)])
                earlier = sum(known == name for known, _ in definitions)
                definitions[name, earlier] = Definition(node, compiled[name, line])
        scope.body = [node for node in scope.body if not isinstance(node, ast.FunctionDef)]

    tree = ast.parse(source)
    take_definitions(tree, "")
    imports_all = any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree))
    return Outline(ast.dump(tree), definitions, imports_all)

"""Matching the closures of one version of a source file with those of another.

A closure here is a function or a lambda that is defined inside another function. A running scene may hold one that
it made before a live edit, and that closure must get the edited code too.
"""

import inspect
from collections import Counter
from types import CodeType

Signature = tuple[object, ...]
"""What a closure keeps from one version to the next: its file, its name, its parameters and its captured variables."""


def is_closure(code: CodeType) -> bool:
    """Return True if some code is defined inside a function."""
    return "<locals>" in code.co_qualname


def nested_code(code: CodeType) -> list[CodeType]:
    """Return the code of all the functions and classes inside a module or a function, at any depth."""
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*inner, *(deeper for item in inner for deeper in nested_code(item))]


def signature_of(code: CodeType) -> Signature:
    return code.co_filename, code.co_qualname, code.co_flags, repr(inspect.getargs(code)), code.co_freevars


def closures_in(module: CodeType) -> dict[Signature, CodeType]:
    """Return a module's closures by signature. Those that share one are left out, as an edit may have swapped them."""
    closures = [code for code in nested_code(module) if is_closure(code)]
    counts = Counter(map(signature_of, closures))
    return {signature_of(code): code for code in closures if counts[signature_of(code)] == 1}


def without_lines(code: CodeType) -> CodeType:
    """Return some code without its line numbers, so that it is equal to the same code elsewhere in the file."""
    constants = tuple(without_lines(item) if isinstance(item, CodeType) else item for item in code.co_consts)
    return code.replace(co_firstlineno=1, co_linetable=b"", co_consts=constants)

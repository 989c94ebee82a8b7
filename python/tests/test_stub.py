"""Compares _native.pyi with the extension.

mypy's stubtest cannot see pybind11's signatures, which are only the first line of each docstring.
"""

import ast
import re
from pathlib import Path

import resurface
from resurface import _native

STUB = ast.parse((Path(resurface.__file__).parent / "_native.pyi").read_text()).body
ALIASES = {node.target.id: node.value for node in STUB if isinstance(node, ast.AnnAssign) and node.value}
NUMBERS = r"\bnumpy\.(\w+\d)\b|\bnp\.(\w+\d)\b"


def declared(body):
    named = {node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_"): node for node in body}
    return {name: node for name, node in named.items() if name[0] != "_" or name == "__init__"}


def expanded(annotation):
    return re.sub(r"\b_\w+", lambda alias: expanded(ALIASES[alias[0]]), ast.unparse(annotation))


def traits(text):
    """What pybind11's versions spell alike: the arrays' types, and whether None will do."""
    return ["".join(groups) for groups in re.findall(NUMBERS, text)], bool(re.search("None|Optional", text))


def compare_function(node, function):
    parameters, _, result = function.__doc__.splitlines()[0].rpartition(") -> ")
    names, types = (re.split(r"(?:\(|, )(\w+): ", parameters)[first::2] for first in (1, 2))
    assert names == [argument.arg for argument in node.args.args], node.name
    for argument, text in zip(node.args.args, types):
        if argument.annotation:
            assert traits(expanded(argument.annotation)) == traits(text), (node.name, argument.arg)
    if result not in ("tuple", "list", "object"):
        assert traits(expanded(node.returns)) == traits(result), node.name


def compare(body, holder):
    nodes = declared(body)
    assert set(nodes) == {name for name in vars(holder) if name[0] != "_" or name == "__init__"}
    for name, node in nodes.items():
        if isinstance(node, ast.ClassDef):
            compare(node.body, getattr(holder, name))
        elif isinstance(node, ast.FunctionDef):
            compare_function(node, getattr(holder, name))
        else:
            assert type(getattr(holder, name)).__name__ == node.annotation.id


def test_the_stub_declares_the_extension():
    compare(STUB, _native)

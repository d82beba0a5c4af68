"""Every small way to break a rule. The changes are made in memory, and no file is touched."""

import ast
import copy
import importlib
import inspect
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType

import journeyman

PACKAGE = Path(journeyman.__file__).parent
EDGES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Mutant:
    """Either other code for a function in `policy/`, or a call of `enforce` that does nothing."""

    file: str
    line: int
    change: str
    function: FunctionType | None = None
    code: CodeType | None = None

    def __str__(self):
        return f"{self.file}:{self.line} {self.change}"


def conditions(function):
    """Each expression whose truth decides something."""
    found = []
    for node in ast.walk(function):
        match node:
            case ast.If(test=test) | ast.IfExp(test=test):
                found.append(test)
            case ast.BoolOp(values=values) | ast.comprehension(ifs=values):
                found += values
            case ast.Call(func=ast.Name("all" | "any"), args=[ast.GeneratorExp(elt=each)]):
                found += [node, each]
            case ast.Compare() | ast.UnaryOp(op=ast.Not()) | ast.Call(func=ast.Name("bool")):
                found.append(node)
            case ast.Assign(value=ast.Constant(bool()) as value):
                found.append(value)
    return [node for node in dict.fromkeys(found) if not isinstance(node, ast.NamedExpr)]


def changes(function):
    """Pairs of a node and what takes its place."""
    for node in conditions(function):
        yield from ((node, ast.Constant(value)) for value in (True, False) if getattr(node, "value", None) is not value)
    for node in (node for statement in function.body for node in ast.walk(statement)):
        match node:
            case ast.Call(func=ast.Name("Refused")):
                yield node, ast.Constant(None)
            case ast.Compare(ops=[op]) if type(op) in EDGES:
                yield node, ast.Compare(node.left, [EDGES[type(op)]()], node.comparators)
            case ast.BinOp(op=ast.BitOr() | ast.BitAnd() | ast.Add()) if not is_annotation(node, function):
                yield from ((node, node.left), (node, node.right))
            case ast.Tuple(elts=elements, ctx=ast.Load()) if len(elements) > 1:
                for dropped in elements:
                    yield node, ast.Tuple([each for each in elements if each is not dropped], ast.Load())


def is_annotation(node, function):
    return any(getattr(each, "annotation", None) is node for each in ast.walk(function))


def compiled(function, old, new, path):
    changed = copy.deepcopy(function, {id(old): copy.deepcopy(new)})
    changed.decorator_list = []
    module = compile(ast.fix_missing_locations(ast.Module([changed], [])), path, "exec")
    return next(each for each in module.co_consts if isinstance(each, CodeType) and each.co_name == function.name)


def functions(body, owner):
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node.body, getattr(owner, node.name))
        elif isinstance(node, ast.FunctionDef):
            found = inspect.getattr_static(owner, node.name)
            yield node, getattr(found, "fget", found)


def of_the_rules():
    for path in sorted((PACKAGE / "policy").glob("[a-z]*.py")):
        if path.stem == "verdict":  # it runs the rules, and `of_the_calls` breaks it
            continue
        module = importlib.import_module(f"journeyman.policy.{path.stem}")
        for node, function in functions(ast.parse(path.read_text("utf-8")).body, module):
            said = Counter()
            for old, new in changes(node):
                change = f"{node.name}: `{ast.unparse(old)[:90]}` -> `{ast.unparse(new)[:90]}`"
                said[change] += 1
                change += " again" * (said[change] - 1)
                yield Mutant(f"policy/{path.name}", old.lineno, change, function, compiled(node, old, new, str(path)))


def of_the_calls():
    for path in sorted(PACKAGE.rglob("*.py")):
        for function in (node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, FUNCTIONS)):
            for node in ast.walk(function):
                if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "enforce":
                    change = f"{function.name}: no `{ast.unparse(node)[:90]}`"
                    yield Mutant(str(path.relative_to(PACKAGE)), node.lineno, change)


def all_mutants():
    # A call in a nested function is met twice.
    return [*of_the_rules(), *{(each.file, each.line): each for each in of_the_calls()}.values()]

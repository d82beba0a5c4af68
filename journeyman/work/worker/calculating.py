"""Works out a sum for a chat model, from figures that it was shown."""

import ast
import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

from journeyman.graph.records.tools import ToolSpec
from journeyman.language.figures import values_of
from journeyman.outcomes import Refused

CALCULATE = ToolSpec(
    name="calculate",
    description="Work out a sum with + - * / and brackets. Use it for every figure that no source states.",
    parameters={"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]},
)
LONGEST = 500
CONVERSIONS = frozenset(map(Decimal, (1, 2, 4, 7, 12, 24, 52, 60, 100, 365, 1000)))
"""The figures that need no source."""
_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def calculate(expression: str, shown: str) -> str:
    """Give the result, also rounded. A figure that wasn't `shown` is refused, or any claim could be made this way."""
    try:
        if len(expression) > LONGEST:
            raise SyntaxError
        result = _value(ast.parse(expression.strip(), mode="eval").body, values_of(shown) | CONVERSIONS)
        exact, *rounded = (result.quantize(Decimal(10) ** -places, ROUND_HALF_UP) for places in (6, 2, 1, 0))
    except (SyntaxError, ValueError, ArithmeticError):
        raise Refused("bad-sum", "That can't be worked out.", "Use plain numbers, + - * / and brackets.") from None
    others = dict.fromkeys(f"{each:f}" for each in rounded if each != exact)
    return f"{exact.normalize():f}" + f" (rounded: {', '.join(others)})" * bool(others)


def _value(node: ast.expr, allowed: set[Decimal]) -> Decimal:
    match node:
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, allowed), _value(right, allowed))
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, allowed)
        case ast.Constant(int() | float() as number):
            if (value := Decimal(str(number))) not in allowed:
                raise Refused("bad-sum", f"No source has {value}.", "Write a percentage as a figure over 100.")
            return value
    raise SyntaxError

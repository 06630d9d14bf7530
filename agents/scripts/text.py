"""What can be read off a script without running it."""

import ast
from collections.abc import Iterable, Iterator

# A citation's `query` holds SQL, a formula or a script. No other starts like this.
MARK = "# Python\n"


def is_script(query: str) -> bool:
    return query.startswith(MARK)


def marked(script: str) -> str:
    return script if is_script(script) else MARK + script


def strings_in(script: str) -> set[str]:
    return {value for value in _constants(_nodes(script)) if isinstance(value, str)}


def numbers_compared(script: str) -> set[float]:
    """Those that only choose, place or round: in a comparison, an index or the digits of `round`."""
    nodes = _nodes(script)
    choosing: list[ast.AST] = []
    for node in nodes:
        match node:
            case ast.Compare():
                choosing += ast.walk(node)
            case ast.Subscript(slice=part):
                choosing += ast.walk(part)
            case ast.Call(func=ast.Name(id="round"), args=[_, digits]):
                choosing += ast.walk(digits)
    return _numbers(choosing) - _numbers(set(nodes).difference(choosing))


def numbers_spelled(script: str) -> set[float]:
    """In any of Python's notations, such as 1_000 and 0xFF."""
    return _numbers(_nodes(script))


def is_year(number: float) -> bool:
    return 1900 <= number <= 2100 and number == int(number)


def _nodes(script: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(script)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # running it says what is wrong


def _numbers(nodes: Iterable[ast.AST]) -> set[float]:
    return {value for value in _constants(nodes) if isinstance(value, int | float) and abs(value) < 1e300}


def _constants(nodes: Iterable[ast.AST]) -> Iterator[object]:
    return (node.value for node in nodes if isinstance(node, ast.Constant))

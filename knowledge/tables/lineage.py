"""Trace each column of a query's result to where its values come from: cells, or the query's own text."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from knowledge.tables.guard import TOTALS_SCHEMA, Node, arguments, walk

_COUNTS = re.compile(
    r"count(?:_star|_?if)?|approx_count_distinct|row_number|(?:dense_|percent_)?rank|cume_dist"
)
# After the first, these functions' arguments only choose, order, round or format.
_FIRST_ONLY = re.compile(
    r"round\w*|trunc|nullif|arg_?m(?:in|ax)\w*|m(?:in|ax)(?:_by)?|(?:approx_)?quantile\w*|nth_value|substr(?:ing)?"
    r"|left|right|split_part|strftime|(?:try_)?strptime|regexp_extract|[lr]?trim|list_extract"
)
_CONDITIONS = re.compile(r"COMPARE_\w+|CONJUNCTION_\w+|OPERATOR_(?:NOT|IS_NULL|IS_NOT_NULL)")
_NUMBER = re.compile(r"-?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


class _Untraceable(Exception):
    """The query uses something that is not followed here, so none of its result is vouched for."""


@dataclass(frozen=True)
class _Origin:
    cells: bool | None = False  # None for NULL, which is nobody's figure
    constants: frozenset[float] = frozenset()


@dataclass(frozen=True)
class _Column:
    name: str
    origin: _Origin
    table: str = ""
    starred: bool = True  # false for the second copy of a USING column


@dataclass(frozen=True)
class _Relation:
    columns: list[_Column]
    real_rows: bool  # whether counting its rows counts rows of tables


@dataclass(frozen=True)
class _Scope:
    tables: Mapping[str, Sequence[str]]
    ctes: Mapping[str, _Relation] = field(default_factory=dict)
    columns: Sequence[_Column] = ()  # the nearest first
    real_rows: bool = False


def trace(
    query: Node, tables: Mapping[str, Sequence[str]], width: int
) -> tuple[tuple[bool, ...], tuple[float, ...]]:
    """Whether each of the `width` columns derives from cells, and the constants that can reach any."""
    try:
        origins = [column.origin for column in _query(query, _Scope(tables)).columns]
        if len(origins) != width:
            raise _Untraceable
    except _Untraceable:
        written = _mixed(_constant(node) for node in walk(query) if node.get("class") == "CONSTANT")
        origins = [_Origin(False, written.constants)] * width
    return tuple(bool(origin.cells) for origin in origins), tuple(sorted(_mixed(origins).constants))


def _mixed(origins: Iterable[_Origin]) -> _Origin:
    """Of a value computed from all of these."""
    found = list(origins)
    return _Origin(any(o.cells for o in found), frozenset().union(*(o.constants for o in found)))


def _stacked(origins: Iterable[_Origin]) -> _Origin:
    """Of a column some of whose rows come from each of these."""
    found = [origin for origin in origins if origin.cells is not None]
    return _Origin(all(o.cells for o in found) if found else None, _mixed(found).constants)


def _query(node: Node, scope: _Scope) -> _Relation:
    for entry in node["cte_map"].get("map", ()):
        body, aliases = entry["value"]["query_node"], entry["value"].get("aliases", ())
        name = entry["key"].lower()
        if body["type"] == "RECURSIVE_CTE_NODE":
            relation = _recursive(body, name, aliases, scope)
        else:
            relation = _renamed(_query(body, scope), aliases)
        scope = replace(scope, ctes={**scope.ctes, name: relation})
    if node["type"] == "SELECT_NODE":
        return _select(node, scope)
    if node["type"] != "SET_OPERATION_NODE":
        raise _Untraceable
    parts = [_query(child, scope) for child in node["children"]]
    if node["setop_type"] == "EXCEPT":
        return parts[0]
    return _union(parts, by_name=node["setop_type"] == "UNION_BY_NAME")


def _recursive(node: Node, name: str, aliases: Sequence[str], scope: _Scope) -> _Relation:
    relation = _renamed(_query(node["left"], scope), aliases)
    for _ in relation.columns:  # each round can carry an origin one column further
        step = _query(node["right"], replace(scope, ctes={**scope.ctes, name: relation}))
        relation = _union([relation, step], by_name=False)
    return replace(relation, real_rows=False)


def _union(parts: Sequence[_Relation], *, by_name: bool) -> _Relation:
    stacks: dict[str | int, list[_Column]] = {}
    for part in parts:
        for position, column in enumerate(part.columns):
            stacks.setdefault(column.name if by_name else position, []).append(column)
    columns = [_Column(stack[0].name, _stacked(c.origin for c in stack)) for stack in stacks.values()]
    return _Relation(columns, all(part.real_rows for part in parts))


def _select(node: Node, outer: _Scope) -> _Relation:
    source = _source(node["from_table"], outer)
    columns: list[_Column] = []
    for item in node["select_list"]:
        scope = replace(
            outer, columns=[*source.columns, *columns, *outer.columns], real_rows=source.real_rows
        )
        if item["class"] == "STAR":
            columns += _star(item, source, scope)
        else:
            name = item.get("alias") or item.get("column_names", [""])[-1]
            columns.append(_Column(name.lower(), _value(item, scope)))
    generated = any(call.get("function_name") == "unnest" for call in walk(node["select_list"]))
    return _Relation(columns, source.real_rows and not generated)


def _star(node: Node, source: _Relation, scope: _Scope) -> list[_Column]:
    if node.get("expr") or node.get("rename_list") or node.get("qualified_exclude_list"):
        raise _Untraceable
    table = node.get("relation_name", "").lower()
    excluded = {name.lower() for name in node.get("exclude_list", ())}
    replaced = {entry["key"].lower(): _value(entry["value"], scope) for entry in node.get("replace_list", ())}
    return [
        _Column(column.name, replaced.get(column.name, column.origin))
        for column in source.columns
        if (column.table == table if table else column.starred) and column.name not in excluded
    ]


def _source(node: Node, scope: _Scope) -> _Relation:
    match node["type"]:
        case "EMPTY":
            return _Relation([], False)
        case "JOIN":
            return _join(node, scope)
        case "BASE_TABLE":
            relation = _table(node, scope)
        case "SUBQUERY":
            relation = _query(node["subquery"]["node"], scope)
        case "EXPRESSION_LIST":
            stacks = enumerate(zip(*node["values"], strict=True))
            columns = [_Column(f"col{n}", _stacked(_value(v, scope) for v in values)) for n, values in stacks]
            relation = _Relation(columns, False)
        case "TABLE_FUNCTION":
            origin = _value(node["function"], scope)
            relation = _Relation([_Column(node["function"]["function_name"], origin)], bool(origin.cells))
        case "PIVOT" if node.get("unpivot_names"):
            relation = _unpivot(node, scope)
        case _:
            raise _Untraceable
    table = (node.get("alias") or node.get("table_name", "")).lower()
    return _renamed(relation, node.get("column_name_alias", ()), table)


def _table(node: Node, scope: _Scope) -> _Relation:
    *schema, name = (part.lower() for part in node["qualified_name"]["path"])
    if not schema and name in scope.ctes:
        return scope.ctes[name]
    names = [*scope.tables[name], *(["total_label"] if schema == [TOTALS_SCHEMA] else [])]
    return _Relation([_Column(column.lower(), _Origin(True)) for column in names], True)


def _join(node: Node, scope: _Scope) -> _Relation:
    left = _source(node["left"], scope)
    if node["join_type"] in ("SEMI", "ANTI"):
        return left
    right = _source(node["right"], replace(scope, columns=[*left.columns, *scope.columns]))
    shared = {name.lower() for name in node.get("using_columns", ())}
    if node["ref_type"] == "NATURAL":
        shared = {column.name for column in left.columns} & {column.name for column in right.columns}
    # After a right or full join, a shared column may hold either side's value.
    outer = node["join_type"] not in ("INNER", "LEFT")
    theirs = {column.name: column.origin for column in right.columns if outer and column.name in shared}
    columns = [replace(c, origin=_stacked([c.origin, theirs.get(c.name, c.origin)])) for c in left.columns]
    columns += [replace(c, starred=c.starred and c.name not in shared) for c in right.columns]
    return _Relation(columns, left.real_rows and right.real_rows)


def _unpivot(node: Node, scope: _Scope) -> _Relation:
    source = _source(node["source"], scope)
    inner = replace(scope, columns=source.columns)
    [pivot] = node["pivots"]
    folded: list[_Column] = []
    for entry in (entry.get("star_expr") or {} for entry in pivot["entries"]):
        if entry.get("class") == "STAR":
            folded += _star(entry.get("expr") or entry, source, inner)
        elif entry.get("class") == "COLUMN_REF":
            folded.append(_Column(entry["column_names"][-1].lower(), _value(entry, inner)))
        else:
            raise _Untraceable
    origin = _stacked(column.origin for column in folded)
    kept = [column for column in source.columns if column.name not in {c.name for c in folded}]
    names = [_Column(name.lower(), _Origin()) for name in pivot["unpivot_names"]]
    return _Relation(
        kept + names + [_Column(name.lower(), origin) for name in node["unpivot_names"]], source.real_rows
    )


def _renamed(relation: _Relation, aliases: Sequence[str], table: str = "") -> _Relation:
    names = [alias.lower() for alias in aliases] + [
        column.name for column in relation.columns[len(aliases) :]
    ]
    columns = [
        _Column(name, column.origin, table) for name, column in zip(names, relation.columns, strict=False)
    ]
    return _Relation(columns, relation.real_rows)


def _value(node: Node, scope: _Scope) -> _Origin:
    match node["class"]:
        case "CONSTANT":
            return _constant(node)
        case "COLUMN_REF":
            *table, name = (part.lower() for part in node["column_names"])
            for column in scope.columns:
                if column.name == name and table[-1:] in ([], [column.table]):
                    return column.origin
        case "CAST" | "COLLATE":
            return _value(node["child"], scope)
        case "CASE":
            return _mixed(_value(branch, scope) for branch in _branches(node))
        case "FUNCTION" | "WINDOW":
            return _call(node, scope)
        case "SUBQUERY":
            relation = _query(node["subquery"]["node"], scope)
            return (
                relation.columns[0].origin
                if node["subquery_type"] == "SCALAR"
                else _Origin(relation.real_rows)
            )
        case "COMPARISON" | "CONJUNCTION" | "BETWEEN" | "OPERATOR":
            operands = node.get("children") or [
                node[side] for side in ("left", "right", "input") if side in node
            ]
            if node["type"] in ("ARRAY_EXTRACT", "ARRAY_SLICE", "STRUCT_EXTRACT"):
                operands = operands[:1]
            origin = _mixed(_value(operand, scope) for operand in operands)
            return _Origin(origin.cells) if _CONDITIONS.fullmatch(node["type"]) else origin
    raise _Untraceable


def _call(node: Node, scope: _Scope) -> _Origin:
    name, given = node["function_name"].lower(), arguments(node)
    if _COUNTS.fullmatch(name) or (name in ("sum", "avg") and given and _is_tally(given[0])):
        return _Origin(scope.real_rows)
    if name == "if":
        given = given[1:]
    elif name in ("lag", "lead"):
        given = given[::2]
    elif name in ("percentile_cont", "percentile_disc", "mode") and node["order_bys"].get("orders"):
        given = [order["expression"] for order in node["order_bys"]["orders"]]
    elif _FIRST_ONLY.fullmatch(name):
        given = given[:1]
    return _mixed(_value(argument, scope) for argument in given)


def _branches(node: Node) -> list[Node]:
    return [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]


def _is_tally(node: Node) -> bool:
    """Whether the expression is 1 or 0 for each row, so that its sum is a count."""
    if node["class"] == "CASE":
        return all(map(_is_tally, _branches(node)))
    if node.get("function_name") == "if":
        return all(map(_is_tally, arguments(node)[1:]))
    return node["class"] == "CONSTANT" and _constant(node).constants <= {0, 1}


def _constant(node: Node) -> _Origin:
    if node["literal"]["kind"].startswith("NULL"):
        return _Origin(None)
    # Digits inside a string count too, since a cast or a join of texts can turn them into a figure.
    text = re.sub(r"(?<=\d),(?=\d{3})", "", str(node["literal"].get("text", "")))
    numbers = (float(number.replace("_", "")) for number in _NUMBER.findall(text))
    return _Origin(False, frozenset(filter(math.isfinite, numbers)))

"""Refuse a parsed query that reads anything but its tables, or whose result would not repeat."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from knowledge.tables.queries import Forbidden, QueryError
from knowledge.tables.quoting import quoted

# A piece of the syntax tree that DuckDB's json_serialize_sql gives.
Node = dict[str, Any]

TOTALS_SCHEMA = "totals"
_GENERATORS = ("range", "generate_series", "unnest")
_CLOCK = re.compile(r"current_(?:date|time|timestamp)|localtime(?:stamp)?")
_UNREPEATABLE = re.compile(
    r"random|setseed|uuid(?:v\d)?|gen_random_uuid|now|today|ago|transaction_timestamp|get_current_\w+"
    r"|current_(?:date|local\w+)|reservoir_quantile"
)
_INTERNAL = re.compile(
    r"(?:current|pg|duckdb|txid|inet|has|json_serialize|json_deserialize|_)_\w+|(?:next|curr|set)val"
    r"|getvariable|getenv|get_block_size|in_search_path|version|stats|vector_type|write_log|sleep_ms"
)
_CONVERSION = re.compile(r"(?:try_)?strptime|replace|translate|regexp_\w+|split_part")


def walk(tree: object) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from walk(child)


def arguments(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call.get("arguments", ())]


def tables_read(query: Node, *, allowed: Collection[str], known: Sequence[str]) -> list[str]:
    """The lower-case names of the tables that the query reads, if it does nothing that is forbidden."""
    for node in walk(query):
        _check(node)
    return sorted(_tables(query, {}, allowed, known))


def _check(node: Node) -> None:
    function = node.get("function_name", "").lower()
    name = ".".join(node.get("column_names", ())).lower()
    from_today = function == "age" and len(arguments(node)) == 1
    if _UNREPEATABLE.fullmatch(function) or _CLOCK.fullmatch(name) or from_today or node.get("sample"):
        raise QueryError(
            f"A query must give the same result each time, so {function or name or 'sampling'} is not"
            " allowed. Write out the date or value that you mean."
        )
    if _INTERNAL.fullmatch(function):
        raise Forbidden(f"The function {function} is not allowed: a query can read only its tables.")
    if node.get("type") == "TABLE_FUNCTION":
        generator = node["function"].get("function_name", "").lower()
        if generator not in _GENERATORS:
            raise Forbidden(f"The function {generator} is not allowed: a query can read only its tables.")
    if node.get("type") == "SHOW_REF" and not node.get("query"):
        raise QueryError("Only a SELECT can be run. To see a table's columns, select from it with LIMIT 0.")


def _tables(
    tree: object, ctes: dict[str, set[str]], allowed: Collection[str], known: Sequence[str]
) -> set[str]:
    """A CTE hides a table of the same name, and its own tables count only if it is used."""
    if isinstance(tree, list):
        return set().union(*(_tables(child, ctes, allowed, known) for child in tree))
    if not isinstance(tree, dict):
        return set()
    for entry in tree.get("cte_map", {}).get("map", ()):
        ctes = ctes | {entry["key"].lower(): _tables(entry["value"], ctes, allowed, known)}
    if tree.get("type") == "RECURSIVE_CTE_NODE":
        start = _tables(tree["left"], ctes, allowed, known)
        return start | _tables(tree["right"], ctes | {tree["cte_name"].lower(): start}, allowed, known)
    if tree.get("type") == "BASE_TABLE":
        *schema, name = (part.lower() for part in tree["qualified_name"]["path"])
        if not schema and name in ctes:
            return ctes[name]
        if name in allowed and schema in ([], ["main"], [TOTALS_SCHEMA]):
            return {name}
        listed = ", ".join(map(quoted, known[:40]))
        raise Forbidden(
            f"There is no table {quoted('.'.join(tree['qualified_name']['path']))}. "
            + (f"The tables are {listed}." if known else "No table was read.")
        )
    return _tables([child for key, child in tree.items() if key != "cte_map"], ctes, allowed, known)


def check_doubts(query: Node, doubts: Mapping[str, str]) -> None:
    """Figures kept as text would sort and compare wrongly, unless the query says how to read them."""
    converted: set[str] = set()
    for node in walk(query):
        if (node.get("class") == "CAST" and node["try_cast"]) or _CONVERSION.fullmatch(
            node.get("function_name", "")
        ):
            converted |= _columns_named(node)
    unconverted = _columns_named(query) - converted
    for column, doubt in doubts.items():
        if column.lower() in unconverted:
            raise QueryError(f"{doubt} Or say how to read it, with strptime, replace or TRY_CAST.")


def _columns_named(tree: Node) -> set[str]:
    return {node["column_names"][-1].lower() for node in walk(tree) if node.get("class") == "COLUMN_REF"}

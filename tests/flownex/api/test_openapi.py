import re
from collections import Counter, defaultdict
from enum import Enum
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from flownex.api import api

OPERATIONS = [
    operation
    for _prefix, router in api._routers
    for view in router.path_operations.values()
    for operation in view.operations
]


def models_in(annotation, found):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel | Enum) and annotation not in found:
        found.add(annotation)
        for field in getattr(annotation, "model_fields", {}).values():
            models_in(field.annotation, found)
    for inner in get_args(annotation):
        models_in(inner, found)


def test_no_two_shapes_share_a_name():
    """The document keeps one schema for each name, and would describe the other routes wrongly."""
    found = set()
    for operation in OPERATIONS:
        for wrapper in (*operation.response_models.values(), *operation.models):
            for field in getattr(wrapper, "model_fields", {}).values():
                models_in(field.annotation, found)
    homes = defaultdict(list)
    for model in found:
        homes[model.__name__].append(model.__module__)

    assert len(homes) > 80
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_each_operation_has_its_own_id_and_each_list_is_paged():
    operations = [each for path in api.get_openapi_schema()["paths"].values() for each in path.values()]
    ids = Counter(operation["operationId"] for operation in operations)
    lists = [each for each in operations if each["operationId"].startswith(("list_", "get_timeline"))]
    unpaged = [
        each["operationId"] for each in lists if "limit" not in [p["name"] for p in each["parameters"]]
    ]

    assert (max(ids.values()), "start_task" in ids) == (1, True)
    assert unpaged == ["list_citing_tasks"]  # it names the newest fifty, and counts the rest


def test_the_manual_names_each_route():
    manual = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[3] / "docs").rglob("*.md"))
    named = {re.sub(r"\{\w+\}", "{}", path) for path in re.findall(r"(?:SPACE)?/[\w{}/-]+", manual)}
    named |= {path.replace("SPACE", space) for path in named for space in ("/tasks/{}", "/projects/{}")}
    named = {path.removeprefix("/api/v1") for path in named}
    routes = {re.sub(r"\{\w+\}", "{}", path[len("/api/v1") :]) for path in api.get_openapi_schema()["paths"]}

    assert routes - named == set()

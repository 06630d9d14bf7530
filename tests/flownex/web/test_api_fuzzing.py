"""Schemathesis sends each operation valid and invalid input, aimed at real objects. None may crash.

FUZZ_EXAMPLES=500 searches further than the suite has time for.
"""

import json
import os
import re

import requests
from django.db import transaction
from django.test import Client
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from flownex.api import api
from tenants.keys import create_api_key
from tenants.members import add_member
from tests.flownex.web import route_table as table
from tests.flownex.web.test_isolation import Addresses

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 10))


def document():
    """With no word of keys, which Schemathesis would spend its examples on leaving out."""
    copy = json.loads(json.dumps(api.get_openapi_schema()))
    for operations in copy["paths"].values():
        for operation in operations.values():
            del operation["security"]
    return copy


def answers_to(operation, ids, client):
    from schemathesis import GenerationMode

    has_input = bool(operation.body or operation.query or operation.headers)
    modes = GenerationMode if has_input else [GenerationMode.POSITIVE]
    answers = []

    @settings(
        max_examples=EXAMPLES if has_input else 1,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]))
    def send(made):
        made.path_parameters = ids
        sent = requests.Request(**made.as_transport_kwargs(base_url="http://testserver")).prepare()
        headers = {name: value for name, value in sent.headers.items() if not name.startswith("Content-")}
        with transaction.atomic():
            kind = sent.headers.get("Content-Type", "")
            answer = client.generic(sent.method, sent.path_url, sent.body or b"", kind, headers=headers)
            transaction.set_rollback(True)
        answers.append((answer.status_code, sent.path_url, sent.body))

    send()
    return answers


def test_no_input_gives_a_server_error(case, owner):
    import schemathesis

    member = add_member(tenant=owner.tenant, email=owner.user.email, role="admin")
    key = {"Authorization": f"Bearer {create_api_key(member=member)}"}
    client, schema = (
        Client(headers=key, raise_request_exception=False),
        schemathesis.openapi.from_dict(document()),
    )
    crashes = []

    for method, route in table.API:
        if table.look_up(table.RULES, method, route) is not table.PUBLIC:
            operation = schema["/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)][method]
            with transaction.atomic():
                ids = {name: str(value) for name, value in Addresses(route, case).values.items()}
                answers = answers_to(operation, ids, client)
                transaction.set_rollback(True)
            assert {status for status, *_sent in answers} - {401, 403}, f"Nothing reached {method} {route}"
            crashes += [(method, *answer) for answer in answers if answer[0] >= 500]
    assert crashes == []

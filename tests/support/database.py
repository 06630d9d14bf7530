"""The tests' SQLite database: set up as a first start does it, and put back from a copy after a test."""

import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from django.db import connection
from django.test import TransactionTestCase

from flownex.operations import schema


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """In place of pytest-django's. Its flush is slower, and the log's triggers would refuse it."""
    with django_db_blocker.unblock(), closing(sqlite3.connect(":memory:")) as empty:
        schema.migrate()
        connection.connection.backup(empty)
        connection.close()
        with (
            django_db_blocker.block(),
            patch.object(TransactionTestCase, "_fixture_teardown", lambda case: put_back(empty)),
        ):
            yield


def put_back(copy):
    connection.ensure_connection()
    copy.backup(connection.connection)

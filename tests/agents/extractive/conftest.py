"""Run whole tasks with no model, through the real scheduler, sandbox and verifier."""

import pytest

from graphs.models import Claim
from graphs.reports.layout import lay_out
from tests.support.tasks import finish, start


@pytest.fixture
def report(working):
    """Gives a function from a goal and files to the report's sentences, by section."""

    def run(goal, files, **options):
        task = finish(start(goal, files, **options))
        assert task.status == "completed", task.problem
        assert not list(Claim.objects.exclude(verdict="verified").values_list("text", "reason"))
        return {
            part.title: [line.text for paragraph in part.paragraphs for line in paragraph.statements]
            for part in lay_out(task.reports.latest("version")).sections
            if part.kind != "basis"
        }

    return run

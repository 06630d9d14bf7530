import argparse

import pytest

from flownex.cli import resume, run
from graphs.models import TaskGraph
from graphs.preferences import set_review_rules
from tenants.refusal import Refusal
from tests.support.product import GOAL
from tests.support.reviewing import approve
from tests.support.tasks import node


def call(command, *arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args([*map(str, arguments), "--tenant=acme"]))


def test_under_a_minimum_the_command_stops_for_review_and_resumes_after_it(rita, documents, tmp_path):
    set_review_rules(minimum="final", self_approval=True, actor=rita.user)
    output = tmp_path / "report.md"
    with pytest.raises(Refusal, match=r"waits for a reviewer.*flownex resume"):
        call(run, GOAL, documents, "--output", output)
    task = TaskGraph.objects.get()
    with pytest.raises(Refusal, match="waits for a reviewer"):
        call(resume, task.pk, "--output", output)
    assert not output.exists()

    approve(rita, node(task, "report"))
    call(resume, task.pk, "--output", output)
    assert "late delivery of steel" in output.read_text()

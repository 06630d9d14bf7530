import json
import logging

from flownex.operations.logs import FewRepeats, JsonLines, TextLines
from tests.support.tasks import finish, start


def test_an_attempts_lines_carry_its_ids_and_later_lines_do_not(working, caplog):
    caplog.set_level(logging.INFO, "graphs")
    caplog.handler.setFormatter(JsonLines())
    task = finish(start())
    logging.getLogger("graphs").error("two\nlines", exc_info=ValueError("Wrong"))

    *during, after = map(json.loads, caplog.text.splitlines())
    assert {(line["tenant"], line["task"]) for line in during} == {(str(working.pk), str(task.pk))}
    assert {line["node"] for line in during} == {str(node.pk) for node in task.nodes.all()}
    assert (after["level"], after["message"]) == ("error", "two\nlines")
    assert "ValueError: Wrong" in after["traceback"]
    assert "task" not in after


def test_text_lines_carry_the_ids_too(scoped, caplog):
    caplog.handler.setFormatter(TextLines())
    logging.getLogger("graphs").warning("Slow")

    assert caplog.text.endswith(f" WARNING graphs tenant={scoped.pk}: Slow\n")


def test_a_repeated_warning_is_logged_once_a_minute():
    few = FewRepeats()

    def logged(second, message, level=logging.WARNING):
        return few.filter(logging.makeLogRecord({"created": second, "msg": message, "levelno": level}))

    assert [logged(0, "Full"), logged(1, "Full"), logged(2, "Down")] == [True, False, True]
    assert logged(3, "Full", logging.ERROR)
    assert logged(60, "Full")

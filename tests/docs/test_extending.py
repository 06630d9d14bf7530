"""The examples of docs/extending.md, registered as it says."""

import sys
import tomllib
from types import ModuleType

from agents.profiles import ROLE_TOOLS
from agents.protocol import Playbook
from agents.tools import TOOLS
from graphs.playbooks import playbooks
from knowledge import readers
from tests.docs.manual import blocks
from tests.support.files import LIMITS
from tests.support.model_server import research
from tests.support.tasks import finish, start

TOOL, READER = blocks("docs/extending.md", "python")
[PLAYBOOK] = blocks("docs/extending.md", "toml")


def install(monkeypatch, name, code):
    monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
    exec(code, vars(module))
    return module


def test_a_model_is_offered_the_tool_and_gets_its_answer(model, monkeypatch):
    monkeypatch.setitem(TOOLS, "mentions", install(monkeypatch, "agents.tools.mentions", TOOL).MENTIONS)
    monkeypatch.setitem(ROLE_TOOLS, "researcher", (*ROLE_TOOLS["researcher"], "mentions"))
    seen = []

    def researcher(asked):
        seen.append(asked.body["messages"])
        calls = [{"tool": "mentions", "arguments": {"phrase": "steel"}}] if len(seen) == 1 else []
        return research(asked) | {"calls": calls}

    model.script["researcher"] = researcher
    assert finish(start()).status == "completed"
    assert "Count the passages" in str(seen[0])
    assert '"notes.md":1' in str(seen[1]).replace(" ", "")


def test_the_reader_gives_passages_with_their_lines(monkeypatch, tmp_path):
    install(monkeypatch, "knowledge.readers.subtitles", READER)
    monkeypatch.setitem(readers._READER_OF, ".srt", "subtitles")
    (path := tmp_path / "talk.srt").write_text(
        "1\n00:00:01,000 --> 00:00:04,000\nThe pilot starts in March.\n"
    )
    [block] = readers.read_unguarded(path, name=path.name, folder=tmp_path, limits=LIMITS).blocks
    assert (block.locator, block.text) == ("line 3", "The pilot starts in March.")


def test_the_planner_picks_the_playbook_by_its_cue(working, monkeypatch):
    playbook = Playbook.model_validate(tomllib.loads(PLAYBOOK))
    monkeypatch.setitem(playbooks(), playbook.name, playbook)
    task = finish(start("Write a supplier review."))
    assert (task.status, task.playbook) == ("completed", "supplier-review")
    assert "Delivery" in [heading["title"] for heading in task.outline]

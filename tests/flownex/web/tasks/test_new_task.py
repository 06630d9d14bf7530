import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from graphs.models import TaskGraph
from tests.flownex.web.visiting import signed_in

pytestmark = pytest.mark.usefixtures("scoped")

URL = "/t/acme/new/"


def file(name, content=None):
    return SimpleUploadedFile(name, content or name.encode())


def receipts(response):
    return re.findall(r'name="kept" value="([^"]+)"', response.text)


def uses():
    return {source.version.document.name: source.use for source in TaskGraph.objects.get().sources.all()}


def test_a_refusal_keeps_what_was_typed_and_uploaded(analyst, settings):
    settings.FLOWNEX_MAX_FILE_MB = 1
    typed = {"goal": "Assess the <port>.", "playbook": "general"}
    sources = [file("notes.md"), file("huge.txt", b"x" * 1_000_001)]
    files = {"source": sources, "policy": file("rules.md"), "template": file("outline.md")}
    refused = analyst.post(URL, typed | files)

    assert refused.status_code == 422
    assert "huge.txt: The file is larger than the limit of 1 MB." in refused.text
    assert "Assess the &lt;port&gt;.</textarea>" in refused.text
    assert 'value="general" selected' in refused.text

    started = analyst.post(URL, typed | {"kept": receipts(refused), "source": file("more.md")})
    assert started.url == f"/t/acme/tasks/{TaskGraph.objects.get(playbook='general').pk}/"
    assert uses() == {
        "notes.md": "source",
        "more.md": "source",
        "rules.md": "policy",
        "outline.md": "template",
    }


def test_a_file_sent_again_replaces_the_kept_one(analyst):
    refused = analyst.post(URL, {"goal": " ", "source": file("notes.md", b"old")})
    assert "The goal is empty" in refused.text

    analyst.post(URL, {"goal": "Assess.", "kept": receipts(refused), "source": file("notes.md", b"newer")})
    assert [source.version.size for source in TaskGraph.objects.get().sources.all()] == [5]


def test_a_receipt_is_of_no_use_to_anyone_else(analyst, teammate):
    kept = receipts(analyst.post(URL, {"source": file("notes.md")}))

    assert kept
    assert (
        "Add at least one document" in signed_in(teammate).post(URL, {"goal": "Assess.", "kept": kept}).text
    )


def test_a_second_template_is_refused(analyst):
    kept = receipts(analyst.post(URL, {"source": file("notes.md"), "template": file("a.md")}))

    assert (
        "one template" in analyst.post(URL, {"goal": "Assess.", "kept": kept, "template": file("b.md")}).text
    )


def test_a_double_click_starts_one_task_and_an_edited_form_another(analyst):
    sent = [analyst.post(URL, {"goal": goal, "nonce": "1", "source": file("a.md")}).url for goal in "AAB"]

    assert sent[0] == sent[1] != sent[2]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_one_click_starts_the_sample(analyst, language):
    assert f'name="language" value="{language}"' in analyst.get("/t/acme/").text

    response = analyst.post("/t/acme/sample/", {"language": language})
    assert str(TaskGraph.objects.get(language=language).pk) in response.url

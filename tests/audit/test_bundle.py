import json
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from audit.bundle import BadBundle, check_bundle, write_bundle
from graphs.exports.storing import export_report
from graphs.models import TaskGraph
from tenants.refusal import Refusal
from tenants.signing import signing_fingerprint
from tests.support.product import COMMAND
from tests.support.tasks import COSTS, NOTES, finish, start


@pytest.fixture
def task(model):
    return finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))


@pytest.fixture
def files(task):
    with ZipFile(BytesIO(export_report(task=task, format="bundle", actor=None).content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(tmp_path, files):
    with ZipFile(path := tmp_path / "bundle.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_any_change_to_any_file_or_event_is_named(files, tmp_path):
    def problem(changed):
        with pytest.raises(BadBundle) as caught:
            check_bundle(saved(tmp_path, changed))
        return str(caught.value)

    assert check_bundle(saved(tmp_path, files)).fingerprint == signing_fingerprint()
    for name, content in files.items():
        middle = len(content) // 2
        assert name in problem(
            files | {name: content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]}
        )
        assert (
            problem({other: data for other, data in files.items() if other != name}) == f"{name} is missing."
        )
    assert problem(files | {"extra.txt": b""}) == "'extra.txt' was added."

    events = files["events.jsonl"].splitlines(keepends=True)

    def with_events(lines):
        return problem(files | {"events.jsonl": b"".join(lines)})

    for n in range(len(events)):
        before, own, after = events[:n], events[n], events[n + 1 :]
        assert f"event {n + 1} was changed" in with_events(
            [*before, own.replace(b'"agent":"', b'"agent":"x'), *after]
        )
        assert f"event {n + 1} " in with_events([*before, *after])
        assert f"cut off: event {n + 1} " in with_events(before)
        if after:
            assert f"event {n + 1} is out of order" in with_events([*before, after[0], own, *after[1:]])
    assert "added after" in with_events([*events, events[0]])


def test_the_bundle_holds_the_grounds_and_the_command_checks_it_with_no_data_folder(files, tmp_path):
    claims, passages = json.loads(files["claims.json"]), json.loads(files["passages.json"])
    texts = {passage["id"]: passage["text"] for passage in passages}
    quotes = [each for claim in claims for each in claim["citations"] if each["quote"]]
    assert quotes and all(each["quote"] in texts[each["passage"]] for each in quotes)
    assert json.loads(files["queries.json"])[0]["result"]["rows"] == [[3]]
    named = {
        pk
        for part in json.loads(files["report.json"])["sections"]
        for s in part["sentences"]
        for pk in s["claims"]
    }
    assert named <= {claim["id"] for claim in claims}

    def verify(*options):
        words = [*COMMAND, "audit", "verify", tmp_path / "bundle.zip", *options]
        return subprocess.run(
            words, capture_output=True, text=True, env={"FLOWNEX_HOME": str(tmp_path / "home")}
        )

    saved(tmp_path, files)
    done = verify("--key", signing_fingerprint().upper())
    assert (done.returncode, signing_fingerprint() in done.stdout) == (0, True)
    assert not (tmp_path / "home").exists()

    # A forger can sign a changed bundle, but not with the expected key.
    events = files["events.jsonl"].decode().splitlines()
    forged = write_bundle(
        about={}, files={"report.md": b"Lies."}, events=events, key=Ed25519PrivateKey.generate()
    )
    (tmp_path / "bundle.zip").write_bytes(forged)
    refused = verify("--key", signing_fingerprint())
    assert (refused.returncode, "another key" in refused.stderr, refused.stderr.count("\n")) == (1, True, 1)


def test_a_broken_log_is_not_signed_and_a_file_that_is_no_zip_is_refused(task, tmp_path):
    TaskGraph.objects.update(event_head="0" * 64)
    with pytest.raises(Refusal, match="log is broken"):
        export_report(task=task, format="bundle", actor=None)
    (tmp_path / "notes.txt").write_text("Not a zip.")
    with pytest.raises(BadBundle, match="no evidence bundle"):
        check_bundle(tmp_path / "notes.txt")

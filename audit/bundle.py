"""The evidence bundle: a zip whose signed manifest holds the digest of every other file.

Checking one takes no database and no settings. `docs/reference/evidence.md` gives the format.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

FORMAT = 1
MANIFEST, SIGNATURE = "manifest.json", "manifest.sig"
EVENTS, HASHES = "events.jsonl", "events.sha256"
LARGEST_MANIFEST = 1_000_000
LARGEST_FILE = 1_000_000_000


class BadBundle(Exception):
    """The message names the place."""


@dataclass(frozen=True)
class Checked:
    fingerprint: str
    manifest: dict[str, Any]


def fingerprint_of(key: Ed25519PublicKey) -> str:
    return f"sha256:{_digest(key.public_bytes_raw())}"


def write_bundle(
    *, about: Mapping[str, object], files: Mapping[str, bytes], events: Sequence[str], key: Ed25519PrivateKey
) -> bytes:
    """`events` are the exact texts that were hashed, in order."""
    hashes = [_digest(body.encode()) for body in events]
    files = {**files, EVENTS: _lines(events), HASHES: _lines(hashes)}
    content = {
        "format": FORMAT,
        **about,
        "events": len(events),
        "head": hashes[-1] if hashes else "",
        "public_key": key.public_key().public_bytes_raw().hex(),
        "files": {name: _digest(data) for name, data in files.items()},
    }
    manifest = json.dumps(content, indent=1, ensure_ascii=False, default=str).encode()
    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in {MANIFEST: manifest, SIGNATURE: key.sign(manifest), **files}.items():
            archive.writestr(name, data)
    return stream.getvalue()


def check_bundle(path: Path, *, expected: str = "") -> Checked:
    """`expected` is a key's fingerprint. Without it, anyone could have signed the bundle."""
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                return _check(archive, expected)
        except BadBundle:
            raise
        except Exception as error:  # a changed byte can surface in zipfile as almost any error
            raise BadBundle(f"It is damaged, or is no evidence bundle: {error}") from error


def _check(archive: ZipFile, expected: str) -> Checked:
    checked = _signed_manifest(archive)
    if expected and _plain(expected) != _plain(checked.fingerprint):
        raise BadBundle(f"It is signed with another key: {checked.fingerprint}")
    listed: dict[str, str] = checked.manifest["files"]
    present = Counter(entry.filename for entry in archive.infolist() if not entry.is_dir())
    if added := present - Counter([*listed, MANIFEST, SIGNATURE]):
        raise BadBundle(f"{min(added)!r} was added.")
    # The list of hashes comes first, as it tells which event was changed.
    for name in sorted(listed, key=lambda name: name != HASHES):
        content = _read(archive, name, LARGEST_FILE)
        if name == EVENTS:
            _check_events(content.splitlines(), _read(archive, HASHES, LARGEST_FILE).decode().split())
        if _digest(content) != listed[name]:
            raise BadBundle(f"{name} was changed.")
    return checked


def _signed_manifest(archive: ZipFile) -> Checked:
    text, signature = (_read(archive, name, LARGEST_MANIFEST) for name in (MANIFEST, SIGNATURE))
    try:
        manifest = json.loads(text)
        if manifest["format"] > FORMAT:
            raise BadBundle(f"{MANIFEST} names a newer format ({manifest['format']}). Upgrade FlowNex.")
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(manifest["public_key"]))
        key.verify(signature, text)
    except (InvalidSignature, ValueError, KeyError, TypeError):
        raise BadBundle(f"{MANIFEST} or {SIGNATURE} was changed: the signature does not fit.") from None
    return Checked(fingerprint_of(key), manifest)


def _check_events(lines: Sequence[bytes], hashes: Sequence[str]) -> None:
    found = [_digest(line) for line in lines]
    for number, wanted in enumerate(hashes, start=1):
        if number > len(found):
            raise BadBundle(f"{EVENTS} is cut off: event {number} of {len(hashes)} is missing.")
        if found[number - 1] != wanted:
            fate = "is out of order" if wanted in found else "was changed"
            fate = "is missing" if wanted not in found and found[number - 1] in hashes else fate
            raise BadBundle(f"{EVENTS}: event {number} {fate}.")
        if json.loads(lines[number - 1])["previous"] != (hashes[number - 2] if number > 1 else ""):
            raise BadBundle(f"{EVENTS}: event {number} does not follow the one before it.")
    if len(found) > len(hashes):
        raise BadBundle(f"{EVENTS}: something was added after event {len(hashes)}.")


def _read(archive: ZipFile, name: str, most: int) -> bytes:
    try:
        entry = archive.getinfo(name)
    except KeyError:
        raise BadBundle(f"{name} is missing.") from None
    if entry.file_size > most:
        raise BadBundle(f"{name} is larger than the limit of {most:,} bytes.")
    return archive.read(entry)


def _lines(texts: Sequence[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def _plain(fingerprint: str) -> str:
    return "".join(fingerprint.lower().replace("sha256", "").replace(":", "").split())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

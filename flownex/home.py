"""The data folder, and the secret key that it keeps."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from agfs.storage import durable_file

KEY_FILE = "secret_key"
OLD_KEYS_FILE = "old_secret_keys"


def data_folder() -> Path:
    folder = Path(os.environ.get("FLOWNEX_HOME") or user_data_path("flownex")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """The folder's key, made on first use. The lock keeps two first starts from making two."""
    path = folder / KEY_FILE
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            _write_new_key(path)
        return path.read_text("ascii").strip()


def old_secret_keys(folder: Path) -> list[str]:
    path = folder / OLD_KEYS_FILE
    return path.read_text("ascii").split() if path.exists() else []


def replace_secret_key(folder: Path) -> None:
    """The old key is on disk before it is overwritten, so a crash in between loses nothing."""
    keys = [secret_key(folder), *old_secret_keys(folder)]
    with durable_file(folder / OLD_KEYS_FILE) as file:
        file.write("".join(f"{key}\n" for key in keys).encode())
    _write_new_key(folder / KEY_FILE)


def _write_new_key(path: Path) -> None:
    with durable_file(path) as file:
        file.write(secrets.token_urlsafe(50).encode())

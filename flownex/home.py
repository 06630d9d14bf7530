"""The data folder, and the secret key that it keeps."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from agfs.storage import durable_file

KEY_FILE = "secret_key"


def data_folder() -> Path:
    folder = Path(os.environ.get("FLOWNEX_HOME") or user_data_path("flownex")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """The folder's key, made on first use. The lock keeps two first starts from making two."""
    path = folder / KEY_FILE
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            with durable_file(path) as file:
                file.write(secrets.token_urlsafe(50).encode())
        return path.read_text("ascii").strip()

"""Notice a full disk while there is still room to record that it is full."""

import errno
import shutil
import tempfile

from django.conf import settings
from django.utils.translation import gettext as _

from tenants.refusal import Refusal

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_MB = 1_000_000
_TEMPORARY_RESERVE = 5 * _MB


class DiskFull(Refusal):
    def __init__(self, message: str = "") -> None:
        super().__init__(
            message or _("The server's disk is full. Nothing is lost: free some space, and work goes on.")
        )


class StorageDown(DiskFull):
    """S3 does not answer, or refuses. Uploads and work wait for it as they do for a full disk."""

    def __init__(self) -> None:
        super().__init__(_("The file storage cannot be reached. Nothing is lost: work goes on when it can."))


def free_bytes() -> int:
    return shutil.disk_usage(settings.FLOWNEX_HOME).free


def has_room(size: int = 0) -> bool:
    return free_bytes() - settings.FLOWNEX_MIN_FREE_MB * _MB > size and has_temporary_room(size)


def has_temporary_room(size: int) -> bool:
    """Uploads and readers pass through the temporary folder. It may be small, so its reserve is too."""
    try:
        return shutil.disk_usage(tempfile.gettempdir()).free - _TEMPORARY_RESERVE > size
    except FileNotFoundError:  # Python found no folder that takes even a few bytes
        return False

"""Notice a full disk while there is still room to record that it is full."""

import errno
import shutil
import tempfile

from django.conf import settings
from django.utils.translation import gettext as _

from tenants.refusal import Refusal

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


class DiskFull(Refusal):
    def __init__(self) -> None:
        super().__init__(_("The server's disk is full. Nothing is lost: free some space, and work goes on."))


def free_bytes() -> int:
    return shutil.disk_usage(settings.FLOWNEX_HOME).free


def has_room(size: int = 0) -> bool:
    """Readers and uploads pass through the temporary folder, so it counts too."""
    free = free_bytes() - settings.FLOWNEX_MIN_FREE_MB * 1_000_000
    return min(free, shutil.disk_usage(tempfile.gettempdir()).free) > size

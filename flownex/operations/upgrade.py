"""Make the database ready for this code. The caller holds `locks.setting_up`."""

import logging

from django.conf import settings
from django.utils import timezone

from flownex.operations import locks, schema, secret_key
from flownex.operations.backup import back_up
from tenants.refusal import Refusal

logger = logging.getLogger(__name__)


def prepare_database(*, upgrade: bool) -> None:
    """An empty database is always set up. An older one is left as it is unless `upgrade` is true."""
    present = schema.applied()
    present.refuse_if_newer("The database")
    secret_key.check_against_database()
    if present.pending:
        in_use = bool(present.migrations) and present.holds_data()
        if in_use and not upgrade:
            return
        if in_use and not settings.FLOWNEX_CLUSTER:
            locks.refuse_beside_others("The database cannot be upgraded")
            _back_up_first()
        schema.migrate()
    secret_key.record()


def _back_up_first() -> None:
    path = settings.FLOWNEX_HOME / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
    try:
        path.parent.mkdir(exist_ok=True)
        back_up(path)
    except (OSError, Refusal) as error:
        raise Refusal(
            f"The database was not upgraded, as it could not be backed up first. {error}"
        ) from error
    logger.warning("Upgrading the database. It is backed up in %s", path)

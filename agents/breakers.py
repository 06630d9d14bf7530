"""The circuit breaker: a profile that keeps failing loses its work to its backup for a while."""

from datetime import datetime, timedelta

from django.conf import settings

from agents.models import Profile

STRIKES_TO_OPEN = 3
LONGEST_REST = timedelta(hours=1)


def is_open(profile: Profile, now: datetime) -> bool:
    return profile.open_until is not None and profile.open_until > now


def strike(profile_id: int, *, now: datetime) -> datetime | None:
    """Count a loop, a failure or a failed verification. If that opens the breaker, say until when.

    Strikes are kept when the rest is over, so a profile on trial opens again at once, for twice as long.
    """
    profile = Profile.objects.select_for_update(no_key=True).get(pk=profile_id)
    if is_open(profile, now):
        return None  # an attempt that began before it opened
    profile.strikes += 1
    if (trips := profile.strikes - STRIKES_TO_OPEN) >= 0:
        rest = timedelta(seconds=settings.FLOWNEX_BREAKER_SECONDS * 2 ** min(trips, 12))
        profile.open_until = now + min(rest, LONGEST_REST)
    profile.save(update_fields=["strikes", "open_until"])
    return profile.open_until if trips >= 0 else None


def clear(profile_id: int) -> bool:
    """A success wipes the strikes. True if that closed the breaker."""
    profile = Profile.objects.filter(pk=profile_id)
    if profile.exclude(open_until=None).update(strikes=0, open_until=None):
        return True
    profile.update(strikes=0)
    return False

"""The profiles that a tenant starts with, and the choice among them."""

from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from agents.breakers import is_open
from agents.endpoints import NO_MODEL, model_of, servers_model
from agents.models import Profile
from agents.protocol import Engine, ProfileTerms
from audit.log import Entry
from tenants.events import record
from tenants.models import User
from tenants.refusal import Refusal
from tenants.scope import current_tenant_id

# The most that a role may ever be granted of the built-in tools. All else can only narrow it.
ROLE_TOOLS: dict[str, tuple[str, ...]] = {
    "planner": ("list_sources", "read_draft"),
    "researcher": (
        "list_sources",
        "search",
        "search_each",
        "read_document",
        "read_draft",
        "read_file",
        "write_file",
        "web_search",
        "fetch",
        "notes",
        "read_output",
    ),
    "executor": ("list_sources", "sql", "run_script", "read_file", "write_file", "read_output"),
    "reasoner": ("read_file",),
    "reviewer": ("list_sources", "search", "search_each", "read_document", "read_file", "read_output"),
    "synthesizer": ("read_file",),
}
MAX_STEPS = 40
MAX_REWORK = {"planner": 2}
MODEL_CALLS_IN_A_TIMEOUT = 4
_RECORDED = (
    "role",
    "endpoint_id",
    "model",
    "timeout_seconds",
    "max_steps",
    "max_rework",
    "priority",
    "backup_id",
)


def ensure_profiles() -> None:
    """Give the tenant in scope a profile for each role that has none."""
    present = set(Profile.objects.values_list("role", flat=True))
    missing = [
        Profile(name=role, role=role, max_steps=MAX_STEPS, max_rework=MAX_REWORK.get(role, 1))
        for role in ROLE_TOOLS
        if role not in present
    ]
    Profile.objects.bulk_create(missing, ignore_conflicts=True)


def choose_profile(role: str, *, name: str = "", now: datetime) -> Profile:
    """The named profile, or the role's first. While its breaker is open: its backups, then any other."""
    profiles = {
        profile.pk: profile for profile in Profile.objects.filter(role=role).order_by("-priority", "pk")
    }
    line = [min(profiles.values(), key=lambda profile: profile.name != name)]
    while (backup := profiles.get(line[-1].backup_id or 0)) and backup not in line:
        line.append(backup)
    return next((profile for profile in (*line, *profiles.values()) if not is_open(profile, now)), line[0])


@transaction.atomic
def save_profile(*, profile: Profile, actor: User) -> None:
    """Store a new or edited profile. That closes its breaker, as the cause may have been put right."""
    if profile.role not in ROLE_TOOLS or not profile.max_steps or profile.timeout_seconds == 0:
        raise Refusal(_("A profile needs a role, at least one step, and a timeout above zero."))
    if (backup := profile.backup) and (backup.role, backup.tenant_id) != (profile.role, current_tenant_id()):
        raise Refusal(_("A backup is another profile of the same role."))
    if profile.endpoint and profile.endpoint.tenant_id != current_tenant_id():
        raise Refusal(_("There is no such endpoint."))
    if Profile.objects.filter(name=profile.name).exclude(pk=profile.pk).exists():
        raise Refusal(_("Another profile already has that name."))
    profile.strikes, profile.open_until = 0, None
    profile.save()
    data = {"profile": profile.pk} | {name: getattr(profile, name) for name in _RECORDED}
    record(Entry(type="profile_saved", summary=profile.name, agent=actor.email, data=data))


def terms_of(profile: Profile, *, engine: Engine, choice: str = "", context_share: float = 1) -> ProfileTerms:
    """`choice` is the task's, of a model."""
    model = model_of(profile, choice) if engine == "model" else servers_model()
    return ProfileTerms(
        name=profile.name,
        model=model.name if engine == "model" else "",
        timeout=profile.timeout_seconds or settings.FLOWNEX_MODEL_TIMEOUT * MODEL_CALLS_IN_A_TIMEOUT,
        max_steps=profile.max_steps,
        context_tokens=int(model.context_tokens * context_share),
        chunk_tokens=int(model.chunk_tokens * context_share),
        endpoint=model.endpoint_id,
        # Either choice may have been made to keep the documents in the house.
        operators_judges=model.endpoint is None and choice != NO_MODEL,
    )

"""The profiles that a tenant starts with, and the choice among them."""

from django.conf import settings

from agents.models import Profile
from agents.protocol import Engine, ProfileTerms, Role

# The most that a role may ever be granted. Profiles and nodes can only narrow it.
ROLE_TOOLS: dict[Role, tuple[str, ...]] = {
    "planner": ("list_sources",),
    "researcher": ("list_sources", "search", "read_document", "read_file", "write_file"),
    "executor": ("list_sources", "sql", "read_file", "write_file"),
    "reasoner": ("read_file",),
    "reviewer": ("list_sources", "search", "read_document", "sql", "read_file"),
    "synthesizer": ("read_file",),
}
MAX_STEPS = 40
MAX_REWORK: dict[Role, int] = {"planner": 2}
MODEL_CALLS_IN_A_TIMEOUT = 4


def ensure_profiles() -> None:
    """Give the tenant in scope a profile for each role that has none."""
    present = set(Profile.objects.values_list("role", flat=True))
    missing = [
        Profile(name=role, role=role, tools=tools, max_steps=MAX_STEPS, max_rework=MAX_REWORK.get(role, 1))
        for role, tools in ROLE_TOOLS.items()
        if role not in present
    ]
    Profile.objects.bulk_create(missing, ignore_conflicts=True)


def choose_profile(role: str, *, name: str = "") -> Profile:
    """The named profile if the role has it, or else the role's first."""
    profiles = list(Profile.objects.filter(role=role).order_by("-priority", "pk"))
    return next((profile for profile in profiles if profile.name == name), profiles[0])


def terms_of(profile: Profile, *, engine: Engine, context_share: float = 1) -> ProfileTerms:
    return ProfileTerms(
        name=profile.name,
        model=(profile.model or settings.FLOWNEX_MODEL) if engine == "model" else "",
        timeout=profile.timeout_seconds or settings.FLOWNEX_MODEL_TIMEOUT * MODEL_CALLS_IN_A_TIMEOUT,
        max_steps=profile.max_steps,
        context_tokens=int(settings.FLOWNEX_MODEL_CONTEXT * context_share),
    )

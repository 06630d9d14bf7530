"""Which model serves a task or a profile, and how it is reached."""

import hashlib
from dataclasses import dataclass, replace

from django.conf import settings
from django.utils.translation import gettext as _

from agents.failures import ModelRefused
from agents.llm.completion import Connection
from agents.models import ModelEndpoint, Profile
from agents.protocol import Engine
from tenants.refusal import Refusal
from tenants.secrets import read_secret

# A task's choice is empty for the tenant's default, "endpoint:ID", or one of these.
SERVER, NO_MODEL = "server", "none"


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    context_tokens: int
    chunk_tokens: int
    endpoint: ModelEndpoint | None = None  # None at the operator's address

    @property
    def endpoint_id(self) -> int | None:
        return self.endpoint.pk if self.endpoint else None


def servers_model() -> Model:
    """Its name is empty if the operator has set up none."""
    return Model(
        name=settings.FLOWNEX_MODEL,
        context_tokens=settings.FLOWNEX_MODEL_CONTEXT,
        chunk_tokens=settings.FLOWNEX_MODEL_CHUNK,
    )


def model_at(endpoint: ModelEndpoint) -> Model:
    return Model(
        name=endpoint.model,
        context_tokens=endpoint.context_tokens,
        chunk_tokens=endpoint.chunk_tokens or 0,
        endpoint=endpoint,
    )


def choose_model(choice: str = "") -> Model:
    """The one chosen, or else the tenant's default, the operator's, or the tenant's oldest."""
    endpoints = list(ModelEndpoint.objects.order_by("-is_default", "pk"))
    if chosen := next((endpoint for endpoint in endpoints if choice in _names(endpoint)), None):
        return model_at(chosen)
    if not endpoints or (settings.FLOWNEX_MODEL and (choice == SERVER or not endpoints[0].is_default)):
        return servers_model()
    return model_at(endpoints[0])


def check_choice(typed: str) -> str:
    """People name an endpoint. A task keeps its id, so that it can be renamed."""
    known = {
        name: _names(each)[0] for each in ModelEndpoint.objects.order_by("name") for name in _names(each)
    }
    known |= {"": "", **({SERVER: SERVER} if settings.FLOWNEX_MODEL else {}), NO_MODEL: NO_MODEL}
    if typed.startswith("endpoint:") and typed not in known:
        return ""  # a follow-up, of a task whose endpoint has been removed
    if typed.strip() not in known:
        names = ", ".join(name for name in known if name and not name.startswith("endpoint:"))
        raise Refusal(_("There is no such model here. Choose from: %(names)s.") % {"names": names})
    return known[typed.strip()]


def engine_for(choice: str) -> Engine:
    return "model" if choice != NO_MODEL and choose_model(choice).name else "extractive"


def model_of(profile: Profile, choice: str = "") -> Model:
    """A profile that names an endpoint or a model keeps it. A name alone is asked at the operator's."""
    found = (
        model_at(profile.endpoint) if profile.endpoint else choose_model(SERVER if profile.model else choice)
    )
    return replace(found, name=profile.model) if profile.model and found.name else found


def connection_to(model: str, endpoint_id: int | None) -> Connection:
    if not model:
        raise ModelRefused("This task runs on a model, and none is set up. Add one on the Agents page.")
    if endpoint_id is None:
        return Connection(url=settings.OPENAI_BASE_URL, key=settings.OPENAI_API_KEY)
    endpoint = ModelEndpoint.objects.filter(pk=endpoint_id).first()
    if endpoint is None:
        raise ModelRefused("The model endpoint was removed. Resume the task to go on with the default model.")
    return Connection(url=endpoint.url, key=read_secret(key_name(endpoint)), endpoint=endpoint.pk)


def key_name(endpoint: ModelEndpoint) -> str:
    """It includes the address, so that no edit, however it is timed, pairs a key with another address."""
    return f"model-endpoint:{endpoint.pk}:{hashlib.sha256(endpoint.url.encode()).hexdigest()[:32]}"


def _names(endpoint: ModelEndpoint) -> tuple[str, str]:
    return f"endpoint:{endpoint.pk}", endpoint.name

"""The models that the New task page offers."""

from django.utils.translation import gettext as _

from agents.endpoints import NO_MODEL, SERVER, choose_model, model_of, servers_model
from agents.models import ModelEndpoint, Profile


def model_choices() -> list[tuple[str, str]]:
    """The default comes first. With no model there is nothing to choose."""
    default, server = choose_model(), servers_model()
    if not default.name:
        return []
    choices = [
        ("", _("%(name)s (default)") % {"name": default.endpoint.name if default.endpoint else server.name})
    ]
    others = ModelEndpoint.objects.exclude(pk=default.endpoint_id or 0).order_by("name")
    choices += [(endpoint.name, endpoint.name) for endpoint in others]
    if server.name and default.endpoint:
        choices.append((SERVER, _("%(name)s (the server’s)") % {"name": server.name}))
    return [*choices, (NO_MODEL, _("No model: the extractive engine"))]


def profiles_models() -> list[str]:
    """Those that profiles keep, whichever model a task chooses."""
    own = Profile.objects.exclude(model="", endpoint=None).select_related("endpoint")
    return sorted({model_of(profile).name for profile in own})

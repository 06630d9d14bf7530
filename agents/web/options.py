"""Which engines and domains the tenant in scope uses: its admin's choice, or else the operator's."""

from collections.abc import Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from agents.sandbox.bounds import Bounds
from agents.web.engines import ENGINES
from agents.web.engines.engine import Connection, Engine
from agents.web.engines.searxng import SEARXNG
from agents.web.models import CachedSearch, WebOptions
from audit.log import Entry
from tenants.events import record
from tenants.models import User
from tenants.refusal import Refusal
from tenants.secrets import delete_secret, read_secret, store_secret


def web_options() -> WebOptions:
    offered = [name for name, engine in ENGINES.items() if engine.from_settings()]
    return WebOptions.objects.first() or WebOptions(engines=offered)


def engines_in_use(options: WebOptions) -> list[tuple[Engine, Connection]]:
    chosen = (ENGINES[name] for name in options.engines)
    return [(engine, connection) for engine in chosen if (connection := connection_to(engine, options))]


def connection_to(engine: Engine, options: WebOptions) -> Connection | None:
    """None while it lacks its key or its address."""
    if engine.keyed_url:
        key = read_secret(secret_name(engine.name))
        return Connection(url=engine.keyed_url(), key=key) if key else engine.from_settings()
    if engine is SEARXNG:
        typed = options.searxng_url
        return Connection(url=typed, typed=True) if typed else engine.from_settings()
    return Connection()


def secret_name(engine: str) -> str:
    return f"search-engine:{engine}"


def listed_domains(options: WebOptions) -> Bounds:
    return Bounds(domains=options.allowed_domains or None, blocked_domains=options.denied_domains)


@transaction.atomic
def save_web_options(*, options: WebOptions, keys: Mapping[str, str], actor: User) -> None:
    """`keys` holds those that change, by engine. An empty one is forgotten."""
    for name, key in keys.items():
        if key:
            store_secret(secret_name(name), key)
        else:
            delete_secret(secret_name(name))
    for engine in (ENGINES[name] for name in options.engines):
        if not connection_to(engine, options):
            lack = _("%(engine)s needs a key.") if engine.keyed_url else _("%(engine)s needs an address.")
            raise Refusal(lack % {"engine": engine.title})
    options.save()
    CachedSearch.objects.all().delete()
    data = {
        "engines": options.engines,
        "advanced": options.advanced,
        "cache_hours": options.cache_hours,
        "allowed_domains": options.allowed_domains,
        "denied_domains": options.denied_domains,
        "keys_changed": sorted(keys),
    }
    summary = ", ".join(ENGINES[name].title for name in options.engines)
    record(Entry(type="web_options_saved", summary=summary, agent=actor.email, data=data))

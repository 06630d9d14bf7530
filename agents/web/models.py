"""A tenant's choice of engines, its cached results, and the addresses that each task was given."""

from django.db import models

from knowledge.models import Collection
from tenants.models import TenantModel


class WebOptions(TenantModel):
    engines = models.JSONField(default=list)  # their names, in the order in which they are tried
    advanced = models.BooleanField(default=False)  # ask them all at once, and fuse their ranks
    searxng_url = models.CharField(max_length=2_000, blank=True)  # empty for the operator's
    cache_hours = models.PositiveIntegerField(default=24)
    allowed_domains = models.JSONField(default=list)  # empty for all
    denied_domains = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_set_of_web_options")]


class CachedSearch(TenantModel):
    """One engine's results. The query is kept only as a digest, since it may quote a private document."""

    key = models.CharField(max_length=64)
    hits = models.JSONField()
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "key"], name="one_cached_search_per_key")]


class GivenAddress(TenantModel):
    """An address that a task's agents may fetch, because none of them composed it."""

    pages = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="+", db_index=False)
    url = models.CharField(max_length=500)
    found_on = models.CharField(max_length=500, blank=True)  # for a link: the allowed domain's page
    leads_to = models.CharField(max_length=500, blank=True)  # once fetched: the address of its snapshot

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pages", "url"], name="one_row_per_given_address")]

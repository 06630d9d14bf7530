"""Where calls to other servers may go. The proxy and the authorities come from the standard variables."""

from flownex.settings.environment import listed

# Hosts on private networks that a tenant's admin may name as a model, a search engine or another service.
FLOWNEX_PRIVATE_HOSTS = listed("FLOWNEX_PRIVATE_HOSTS")
# Domains whose names the proxy is trusted to resolve.
FLOWNEX_PROXY_HOSTS = listed("FLOWNEX_PROXY_HOSTS")

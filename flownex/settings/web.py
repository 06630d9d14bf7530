"""Web search and fetching. A tenant's admin may choose other engines than these."""

import os

from flownex.settings.environment import listed, number

FLOWNEX_SEARXNG_URL = os.environ.get("FLOWNEX_SEARXNG_URL", "").strip()
FLOWNEX_TAVILY_API_KEY = os.environ.get("FLOWNEX_TAVILY_API_KEY", "").strip()
FLOWNEX_TAVILY_URL = os.environ.get("FLOWNEX_TAVILY_URL", "").strip() or "https://api.tavily.com"
FLOWNEX_PERPLEXITY_API_KEY = os.environ.get("FLOWNEX_PERPLEXITY_API_KEY", "").strip()
FLOWNEX_PERPLEXITY_URL = os.environ.get("FLOWNEX_PERPLEXITY_URL", "").strip() or "https://api.perplexity.ai"
FLOWNEX_DUCKDUCKGO = os.environ.get("FLOWNEX_DUCKDUCKGO") == "1"
FLOWNEX_SEARCH_SECONDS = number("FLOWNEX_SEARCH_SECONDS", 15)

FLOWNEX_FETCH_PRIVATE_HOSTS = listed("FLOWNEX_FETCH_PRIVATE_HOSTS")
FLOWNEX_FETCH_MB = number("FLOWNEX_FETCH_MB", 10)
FLOWNEX_FETCH_SECONDS = number("FLOWNEX_FETCH_SECONDS", 30)
FLOWNEX_RESEARCH_ROUNDS = number("FLOWNEX_RESEARCH_ROUNDS", 3)

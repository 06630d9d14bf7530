"""The registry of search engines, in the order in which they are tried until an admin sets another."""

from agents.web.engines.duckduckgo import DUCKDUCKGO
from agents.web.engines.perplexity import PERPLEXITY
from agents.web.engines.searxng import SEARXNG
from agents.web.engines.tavily import TAVILY

ENGINES = {engine.name: engine for engine in (SEARXNG, TAVILY, PERPLEXITY, DUCKDUCKGO)}

"""Check the open page with axe-core. It comes from a development package, and the product never serves it."""

from axe_playwright_python.base import AXE_SCRIPT

# Fetching the stylesheets again would breach the content security policy, and no rule in use needs them.
_RUN = "axe.run({preload: false, resultTypes: ['violations']}).then(result => result.violations)"
GRAVE = ("serious", "critical")


def violations(page):
    """Each is (impact, rule, the markup of its first element)."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return [(found["impact"], found["id"], found["nodes"][0]["html"][:200]) for found in page.evaluate(_RUN)]


def spills(page):
    """Whether the page as a whole scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")

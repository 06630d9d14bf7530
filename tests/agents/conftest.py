from tests.support.asking import server  # noqa: F401

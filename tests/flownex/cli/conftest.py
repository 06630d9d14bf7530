from tests.support.product import documents, product

__all__ = ["documents", "product"]

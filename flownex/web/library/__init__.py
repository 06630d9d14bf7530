"""The Library's pages."""

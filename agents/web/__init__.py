"""Searching the web and fetching its pages. Agents reach both only through their tools."""

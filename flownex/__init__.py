"""The ways in (pages, API, command line) and the wiring."""

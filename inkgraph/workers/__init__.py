"""Processes that take pages in parallel, so that a crash or a hang costs one page."""

TIME_LIMIT = 600.0
"""Seconds that one page may take."""

"""Processes that take pages in parallel, so that a crash or a hang costs one page."""

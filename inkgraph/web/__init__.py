"""The workbench: an HTTP service on `Archive`, and the page that uses it."""

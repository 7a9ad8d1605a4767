"""From files to pages, strokes, graphs and path keys. `jobs.ingesting` stores them."""

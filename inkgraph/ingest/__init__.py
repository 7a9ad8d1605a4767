"""From files to pages, strokes, graphs and path keys."""

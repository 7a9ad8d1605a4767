"""Find the symbols that recur in an archive, and the rules between them, with no examples."""

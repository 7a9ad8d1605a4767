"""The commands, one module per family. Each parses, calls the library and prints."""

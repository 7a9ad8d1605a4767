"""How decisions on hits carry over to a new search and to a revised sheet."""

"""What `Archive` does. Only here do the stages and the store meet."""

"""Views to matrices: weighted terms and their topics, or an encoder's vectors."""

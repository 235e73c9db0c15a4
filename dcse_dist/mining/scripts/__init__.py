"""Scripts: the usual course of things, from the order of each actor's events. docs/scripts.md has the method."""

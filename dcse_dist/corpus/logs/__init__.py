"""Event logs: from files to rows, and from rows to cases."""

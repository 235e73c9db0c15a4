"""From a log's cases to events, actors and pairs."""

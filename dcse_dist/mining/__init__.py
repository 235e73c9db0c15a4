"""Rules, scripts and their statistics."""

"""The dcse command."""

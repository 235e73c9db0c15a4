"""The English word lists that events need."""

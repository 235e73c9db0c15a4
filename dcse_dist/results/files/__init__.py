"""Results as single files: their kinds, and where they may be written."""

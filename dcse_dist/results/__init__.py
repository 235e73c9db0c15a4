"""A finished run at work: queries, scripts, comparisons, new text, exports and the report."""

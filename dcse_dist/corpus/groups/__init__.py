"""Documents that count as one: near-duplicates, the chapters of a book, and the tellings of a story."""

"""The spaCy back end: what its pipelines are shown of a text, and what is made of their trees."""

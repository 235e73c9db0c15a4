"""What `nlp.pipe` gives for the default model, but faster: a word's work is done once, and the rest is compiled.

It mirrors the layers of `en_core_web_lg` 3.8.0 and the transition system of spaCy 3.8. `spacy_models.VERSION` and
pyproject.toml pin both, and the tests compare every column with spaCy's.
"""

"""Documents that come with their trees: CoNLL-U, CoreNLP and Annotated Gigaword."""

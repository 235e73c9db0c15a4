"""The places in the corpus that back an answer."""

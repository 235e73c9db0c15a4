"""Rules: DCSE proposes them, and the corpus decides. `mining` runs the steps, and docs/rules.md has the reasons."""

MIN_DOCUMENTS = 3
DOUBTFUL_Q = 0.1  # from here on, a rule is shown with a warning
SEQUENCE, EITHER_ORDER, RESTATEMENT = "sequence", "either order", "restatement"
STRONGEST_FIRST = [
    *((name, "descending") for name in ("strength", "support", "n_documents")),
    ("rule_id", "ascending"),
]
WORDS = " "  # the separator in the text of a tree; that of a set is another

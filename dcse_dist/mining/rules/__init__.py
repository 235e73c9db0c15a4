"""Rules: DCSE says how much detail an event has, and the corpus which two go together. `mining` runs the steps."""

MIN_DOCUMENTS = 3
SEQUENCE, EITHER_ORDER, RESTATEMENT = "sequence", "either order", "restatement"
HOLDS, LACKS, REVERSES = "holds", "lacks", "reverses"  # what a corpus does with a rule of the background
STRONGEST_FIRST = [
    *((name, "descending") for name in ("strength", "support", "n_documents")),
    ("rule_id", "ascending"),
]
WORDS = " "  # the separator in the text of a tree; that of a set is another

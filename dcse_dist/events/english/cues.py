"""The small English words that deny an event, make it uncertain or habitual, or place it in time."""

from dcse_dist.parsing.english.lexicon import words

MODALS = words("""
    'll ’ll ca can cannot canst could couldst may mayest mayst might must ought sha shall shalt should shouldst will
    wilt wo would wouldst
""")
HAD = words("had hadst 'd ’d")
HAVE = HAD | words("has hath have hast having 've ’ve")
PAST_AUXILIARIES = HAD | words("did didst was wast were wert got")
DO = words("do don't don’t")
# An auxiliary that opens a clause which is no question: "had he seen it, he would have turned".
CONDITIONAL_AUXILIARIES = words("had should were")

NEGATIONS = words("not n't n’t never ne'er no neither nor nowhere cannot")
# Each with what is written in its place once the verb has "not".
NEGATIVE_PRONOUNS = {
    "naught": "anything",
    "neither": "either",
    "nobody": "anybody",
    "none": "any",
    "nothing": "anything",
    "nought": "anything",
}
# After a negative word these take the denial back: "not only", "no sooner", "no doubt".
NOT_DENYING = words("alone doubt just least matter merely only simply sooner surprisingly unnaturally wonder")
# "Nothing but water", "none other than", "no fewer than".
EXCEPTING = words("but except save besides other less fewer short")
# Adverbs through which a negation reaches the verb: "no longer", "not once".
DENIED_ADVERBS = words("again all always better even ever farther further longer more much once quite really yet")
# "At no point", "by no means"; but "in no time" and "with no trouble" deny nothing.
DENIED_OCCASIONS = words("account case circumstance circumstances instance means mean occasion one point stage way")
NEARLY = words("almost nearly")
HARDLY = words("hardly rarely scarce scarcely seldom")
JUST_THEN = words("barely hardly scarce scarcely")  # with "had", these deny nothing: "hardly had he sat down"
DENYING_LINKS = frozenset({"without", "instead of", "rather than", "against"})

CONDITIONS = frozenset({"if", "unless", "lest", "whether", "in case", "as if", "as though", "provided"})
# Links of two words, and the link that each counts as.
PHRASE_LINKS = {
    **{
        phrase: phrase
        for phrase in ("as if", "as though", "in case", "instead of", "now that", "rather than", "so that")
    },
    "because of": "because",
    "condition that": "provided",
    "far from": "instead of",
    "long as": "as long as",
    "prior to": "before",
    "provided that": "provided",
    "providing that": "provided",
    "soon as": "as soon as",
    "spite of": "despite",
    "the moment": "as soon as",
}
ADVERB_LINKS = words("after before once until when whenever")  # parsers often label these as adverbs
# With a present tense and a future main clause, these too speak of the future.
TIME_LINKS = frozenset(
    {"after", "as long as", "as soon as", "before", "by the time", "once", "till", "until", "when", "while"}
)
# An -ing form after one of these is as real as its main clause; after the second set, real in any case.
REAL_GERUND_LINKS = frozenset(
    {"", "as", "before", "besides", "by", "from", "in", "on", "through", "upon", "when", "while", "whilst"}
    | {"although", "and", "but", "once", "though", "till", "until", "with"}
    | DENYING_LINKS
)
FACT_LINKS = words("after because despite for since")

UNCERTAIN_ADVERBS = words("""
    allegedly apparently hopefully likely maybe perchance perhaps possibly presumably probably purportedly reportedly
    supposedly
""")
FUTURE_TIMES = words("morrow next soon tomorrow tonight")  # with a present tense
HABIT_ADVERBS = words("""
    always annually commonly constantly continually daily frequently generally habitually invariably nightly normally
    occasionally often oft ordinarily rarely regularly routinely seldom sometimes traditionally typically usually
    weekly
    afternoons evenings fridays mondays mornings saturdays sundays thursdays tuesdays wednesdays weekdays weekends
""")
EVERY = words("all each every")
PERIODS = words(
    "afternoon autumn day evening hour moment month morning night quarter spring summer time week weekend winter year"
)
WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday today yesterday")
MONTHS = words("""
    january february march april may june july august september october november december jan. feb. aug. sept. oct.
    nov. dec.
""")

# The clause after one of these happened before its main clause, or after it.
EARLIER_LINKS = frozenset(
    {"after", "as soon as", "because", "despite", "if", "now that", "once", "provided", "since", "unless", "when"}
)
EARLIER_GERUND_LINKS = words("by for on upon")
LATER_LINKS = frozenset({"before", "by the time", "so that", "than", "till", "to", "until"})
EARLIER_ADVERBS = words("ago before beforehand earlier formerly previously")
# With these, a past perfect or a relative clause moves the story on: "soon he had reached the gate".
THEN = words("afterward afterwards eventually finally later subsequently then thereupon")
ONWARD_ADVERBS = THEN | words("immediately instantly now presently promptly quickly since soon")
STORY_TIMES = THEN | words("ago last meanwhile next suddenly yesterday")  # with these, a present tense tells a story
INDEFINITE = words("a an another some")

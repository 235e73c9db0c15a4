"""The English words by which the resolver tells who is meant."""

from dcse_dist.parsing.english.lexicon import MAN, PEOPLE, PERSON, RELATIVE_PRONOUNS, THING, WOMAN, words

# Pronouns go by their nominatives.
HE, SHE, IT, THEY, ME, WE, YOU = "he", "she", "it", "they", "i", "we", "you"
THIRD_PERSON = frozenset({HE, SHE, IT, THEY})
PRONOUN_KINDS = {HE: MAN, SHE: WOMAN, IT: THING, THEY: PEOPLE, ME: PERSON, WE: PEOPLE, YOU: PERSON}
REFLEXIVE_ENDINGS = ("self", "selves")
PERSONAL_RELATIVES = words("who whom")
# Words that stand in for a noun; two of them seldom refer to the same. A plural noun is marked "+s".
PRO_FORMS = RELATIVE_PRONOUNS | words("""
    all+s another any anybody anyone anything both+s each everybody everyone everything few+s many+s much neither
    nobody none nothing one other several+s some somebody someone something these+s this those+s three+s two+s what
    whatever
""")
PLURAL_PRO_FORMS = words("all both few many several these those three two")
QUANTITIES = words("""
    bunch couple dozen each handful hundred lot majority many million most number one pair series several some thousand
    three two
""")
ONE = words("one other")  # "the little one", "the other"

# A noun's form is that of its determiner; any that is not here makes it INDEFINITE.
DEFINITE, DEMONSTRATIVE, INDEFINITE, QUANTIFIED = "the", "this", "a", "every"
ARTICLES = {
    word: form
    for form, forms in {
        DEFINITE: "the both",
        DEMONSTRATIVE: "this that these those",
        QUANTIFIED: "any each every neither no what whatever which",
    }.items()
    for word in forms.split()
}
CONJUNCTIONS = words("and &")
DENIALS = words("never no not")
SETTINGS = words("at during in into on")
# In "he took it with him" and "she looked about her", the plain pronoun is the subject.
PLACES_AROUND = words("about around before behind beside near round with")
ADDRESSING = "to"

COMPANY = "company"  # what "Inc" and its like stand for
AGED = "old"
AGE_UNITS = words("month months week weeks year years")  # "the 42-year-old"
SPOUSES = words("husband wife")
ROYAL_CHILDREN = {
    (parent, child): title
    for parent in ("emperor", "king", "queen", "sultan")
    for child, title in (("son", "prince"), ("daughter", "princess"))
}
# Nouns that a teller uses for someone already introduced as something else.
EPITHETS = words("""
    boy chap child creature damsel fellow gentleman girl guy kid lad lady lass maiden man teenager woman
    youngster youth
""")
# Nouns that news uses for one another.
SYNONYMS = {
    noun: group[0]
    for group in map(
        str.split,
        (
            "deal agreement accord pact",
            "bid offer",
            "film movie",
            "game match",
            "plane aircraft jet",
            "ruling judgement judgment verdict",
            "ship vessel",
            "site website",
            "study survey",
            "talk negotiation",
        ),
    )
    for noun in group
}
# Nouns with one bearer in a story, whatever adjectives come with them.
RANKS = words("emperor empress father husband king mother prince princess queen sultan wife")
# Adjectives that tell two people or animals apart. Most others only comment: "the weary tailor".
DISTINCTIONS = words("""
    bad big black blue brown dead false gray great green grey little old red rich small tall true white young
""")
CONTRASTS = words("""
    another different elder eldest first fourth last latter left new next older oldest other right second
    third younger youngest
""")

SPEECH_VERBS = words("""
    add admit agree announce answer argue ask beg begin call claim command comment complain conclude continue
    cry declare demand echo exclaim explain gasp grumble groan growl inquire enquire insist interrupt laugh
    murmur mutter note observe order plead promise protest quoth recall rejoin remark repeat reply respond
    resume retort return roar say scream shout shriek sigh sing sob speak stammer state suggest tell think
    urge warn whisper wonder write yell
""")
SENTIENT_VERBS = SPEECH_VERBS | words("""
    arrive believe buy decide determine dance drink eat enter expect fear feel find forget hate hear hope
    hurry intend know learn like listen live love marry meet plan reach remember resolve ride see sell sit
    sleep talk travel try understand wait walk wander want watch weep wish
""")

# With these, "it" refers to nothing.
WEATHER_AND_TIME = words("""
    afternoon autumn cloudy dark dawn day daylight drizzle dusk early evening foggy hail late midnight morning night
    noon o'clock rain raining rainy sleet snow snowing spring stormy summer sunny thunder time windy winter
""")
TIMES = WEATHER_AND_TIME | words("century hour minute moment month today week year yesterday")
# These pass their subject on: "it began to snow", "it grew dark".
PASSING_VERBS = words("""
    appear become begin cease come commence continue get go grow keep look seem set start stop threaten turn
""")
# With these, "it" stands for the clause that follows: "it seems that", "it took an hour to".
RAISING_VERBS = words("""
    appear befall chance come dawn emerge feel follow happen look matter occur seem sound transpire turn
""")
AFFECTING_VERBS = words("""
    alarm amaze amuse anger annoy astonish bother comfort concern cost delight depress disappoint distress disturb do
    embarrass frighten grieve help hurt irritate make pain pay please puzzle require sadden scare shock strike surprise
    take trouble upset vex worry
""")
CLAUSE_LINKS = words("for if that though to whether")

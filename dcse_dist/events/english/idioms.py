"""Which English words must stay together for an event to be readable, and which say nothing in one."""

from dcse_dist.events.english.cues import MONTHS, WEEKDAYS
from dcse_dist.parsing.english.lexicon import words


def _pairs(table: dict[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset((key, word) for key, text in table.items() for word in text.split())


# These mean little or something else without their object.
LIGHT_VERBS = words("bear bring cast do get give have hold keep lay let make pay put set take")
NEED_OBJECT = LIGHT_VERBS | words("""
    add break catch cause change cost cut draw drop face hit lead lose miss place play post provide raise
    reach run say shake shed show spend strike tell throw turn use
""")
CHANGED_BY_COMPLEMENT = NEED_OBJECT | words("become come fall go grow prove stand")
# These need the place too: "put his head out of the window".
PLACING = words("lay place put set")

# As an object, one of these makes one expression with its verb, and is no actor: "pay attention", "shake hands".
IDIOM_NOUNS = words("""
    account action advantage attention birth breath care chase comment concern consciousness control courage doubt
    effect effort eye fault fist foot glance glimpse haste head heart heed hold hand interest leave life lip look
    love mercy mind notice pardon part patience peace pity place possession progress refuge revenge role sail sense
    shoulder sight silence step suicide tear temper tongue trouble use voice way word
""")
# So do these after a preposition, with the verbs that follow: "fall in love", "burst into tears".
OBLIQUE_NOUNS = words("""
    bed custody death despair effect end fire flame foot halt knee laughter life love mind piece power rage rescue
    sea sense sleep strike tear trial war work
""")
OBLIQUE_VERBS = words("break bring burst come cut fall fly go keep put rise sentence set spring take tear")
# A verb, and the prepositions without which it means another thing: "look for", "turn into".
BOUND_PREPOSITIONS = _pairs(
    {
        "across": "come run stumble",
        "after": "look",
        "as": "act regard serve treat",
        "at": "aim get stand",
        "for": "account apply call care file go look make opt press push send stand",
        "from": "benefit come derive range result stem suffer",
        "in": "believe consist engage result specialise specialize",
        "into": "break burst change enter fall get look run transform turn",
        "of": "consist dispose hear rid think",
        "on": "bank base concentrate count depend embark focus insist rely",
        "through": "go",
        "to": "amount attend belong contribute get lead point refer relate resort see stick",
        "upon": "call chance come depend prevail rely stumble",
        "with": "compare comply cope deal do part",
    }
)
# These nouns need their "of": "a lot of money", "caught sight of".
PARTITIVES = words("""
    all amount bit both couple deal half handful kind lot majority most much number one pair part piece plenty
    portion quantity range rest series some sort type variety
""")
# These need their number, which is written N.
UNITS = words("""
    billion bn cent cts dlrs dollar franc ft k m m. mark million mln p pct pence penny percent point pound stg ton tonne
    trillion yen yuan %
""")
MILLIONS = {"m": "million", "m.": "million", "mln": "million", "bn": "billion"}  # of money
NUMBER = "N"
SOMEONE, SOMETHING = "someone", "something"
PERSONS = words("i me you he him she her we us they them thou thee ye")

# Parsers label these as particles or as adverbs, by no rule: "lie down" must read the same either way.
PARTICLES = words("up down out off away back in on over forth round aside")
# Words that tie a clause to the text around it, and dates, are no part of what happened.
CONNECTIVES = words("""
    accordingly actually afterward afterwards already also anyhow anyway certainly consequently earlier even ever
    finally furthermore hence how however indeed instead just later likewise meantime meanwhile merely moreover
    nevertheless nonetheless now only perhaps presently probably really recently simply so still surely then
    thereafter therefore thereupon though thus today tomorrow when whence whenever where whereupon wherever why
    yesterday yet
""")
DATES = WEEKDAYS | MONTHS | words("gmt tomorrow")
ASIDES = _pairs(
    {
        "after": "all",
        "at": "all last least length",
        "for": "example instance",
        "in": "addition case fact general order particular short spite truth turn",
        "of": "course",
        "upon": "time",
    }
)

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

# A verb, and the objects with which it makes one expression. Such a noun is no actor.
IDIOMS = _pairs(
    {
        "bear": "child fruit grudge witness",
        "beg": "pardon",
        "bid": "adieu farewell goodbye night",
        "bite": "dust lip",
        "break": "ground heart ice news promise silence word",
        "burst": "tear",
        "call": "attention",
        "cast": "doubt eye glance spell vote",
        "catch": "breath cold eye fire glimpse hold sight",
        "change": "hand mind subject",
        "clap": "eye hand",
        "clear": "throat way",
        "close": "eye",
        "commit": "suicide",
        "cut": "corner",
        "decline": "comment",
        "do": "best bidding business duty good harm honour justice",
        "draw": "attention breath conclusion lot rein",
        "earn": "bread living",
        "express": "concern doubt hope interest regret surprise",
        "file": "lawsuit suit",
        "find": "fault time way",
        "gain": "access ground time weight",
        "get": "hold",
        "give": "birth chase cry evidence heed leave order rise thank thanks vent way word",
        "gnash": "tooth",
        "go": "way",
        "hang": "head",
        "have": "doubt effect idea impact mercy mind need patience pity place time",
        "hold": "breath peace sway talk tongue",
        "keep": "company eye pace promise secret silence track watch word",
        "kick": "bucket",
        "knit": "brow",
        "lay": "claim eye hand hold siege",
        "lead": "life way",
        "lend": "ear hand",
        "lose": "consciousness control ground head heart hope life mind patience sight temper time track way weight",
        "make": "answer effort fun haste love mind peace progress reply room sense sign use war way",
        "meet": "demand eye need target",
        "nod": "head",
        "open": "eye fire mouth",
        "pass": "day night sentence time",
        "pave": "way",
        "pay": "attention compliment court heed homage respect tribute visit",
        "pick": "quarrel",
        "play": "part role trick",
        "pluck": "courage",
        "pose": "problem risk threat",
        "prick": "ear",
        "put": "end pressure stop",
        "raise": "alarm concern doubt eye eyebrow question voice",
        "recover": "breath consciousness sense",
        "regain": "consciousness",
        "rub": "eye hand",
        "run": "risk",
        "save": "life",
        "set": "eye fire foot sail",
        "shake": "fist hand head",
        "shed": "blood light tear",
        "shrug": "shoulder",
        "shut": "eye",
        "spend": "day night time",
        "stamp": "foot",
        "take": "account action advantage aim breath care charge control counsel courage effect fancy farewell flight "
        "fright heart heed hold leave look note notice offence office pain part pity place pleasure possession "
        "refuge revenge root seat shape shelter step time trouble turn",
        "tear": "hair",
        "try": "hand luck",
        "utter": "cry word",
        "waste": "time",
        "wend": "way",
        "wring": "hand",
    }
)
# A verb, and the nouns after a preposition with which it makes one: "fall in love".
PREPOSITIONAL_IDIOMS = _pairs(
    {
        "bear": "mind",
        "break": "laugh laughter piece song tear",
        "bring": "end halt life light mind world",
        "burst": "fit flame laugh laughter song sob tear",
        "come": "aid conclusion effect end force grief halt help life light power rescue sense sight term view",
        "cut": "piece two",
        "fall": "despair fit foot hand knee love passion piece rage sleep swoon",
        "fly": "passion rage",
        "go": "bed business effect sea sleep strike trial war work",
        "keep": "mind touch",
        "put": "death end flight sea shame sleep test work",
        "rise": "foot",
        "sentence": "death",
        "set": "fire work",
        "spring": "foot",
        "start": "foot",
        "take": "account arm bed consideration custody flight heart heel surprise task",
        "tear": "piece",
    }
)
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
        "upon": "call come depend prevail rely",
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
# Without these the verb would claim too much.
LIMITING_ADVERBS = words("barely half narrowly")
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

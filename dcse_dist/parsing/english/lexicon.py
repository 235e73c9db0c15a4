"""What kind of thing a common noun or a pronoun stands for."""

from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files


class Kind(StrEnum):
    MAN = "man"
    WOMAN = "woman"
    PERSON = "person"
    NAME = "name"  # nothing is known but that it has a name
    ANIMAL = "animal"  # and whatever else is "he", "she" or "it" as the teller pleases
    AGENT = "agent"  # a person or a thing: a cleaner, a printer
    GROUP = "group"  # "it" or "they"
    PLACE = "place"
    THING = "thing"
    PEOPLE = "people"
    THINGS = "things"


# As plain names too, since looking a member up in its class is slow.
MAN, WOMAN, PERSON, NAME, ANIMAL, AGENT, GROUP, PLACE, THING, PEOPLE, THINGS = Kind
HUMAN = frozenset({MAN, WOMAN, PERSON})
ANIMATE = HUMAN | {ANIMAL, NAME}
PLURAL = frozenset({PEOPLE, THINGS})


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = {
    form: pronoun
    for pronoun, forms in {
        "he": "he him his himself",
        "she": "she her hers herself",
        "it": "it its itself",
        "they": "they them their theirs themself themselves 'em ’em",
        "i": "i me my mine myself",
        "we": "we us our ours ourselves 's ’s",
        "you": "you your yours yourself yourselves thou thee thy thine thyself ye",
    }.items()
    for form in forms.split()
}
RELATIVE_PRONOUNS = words("who whom whose which that")

# These lists correct and sharpen the table from WordNet, and say which nouns can stand for a name: "the King".
_MEN = words("""
    abbot actor archbishop bachelor baron beau bishop boy boyfriend bridegroom brother businessman butler
    caliph cardinal chap count czar dad daddy duke earl emir emperor esquire father fellow friar gentleman
    giant godfather grandfather grandpa grandson groom guy herr hero husband imam kaiser khan king knight lad
    landlord lord male man marquis master messrs mister monk monsieur mr nephew ogre papa pasha pope priest
    prince rabbi raja rajah shah sheikh signor sir sire son squire stepfather stepson sultan tsar uncle valet
    vicar viscount vizier vizir waiter widower wizard youth
""")
_WOMEN = words("""
    abbess actress aunt baroness bride countess crone czarina dame damsel daughter duchess empress enchantress
    fairy female frau giantess girl girlfriend goddess godmother governess granddaughter grandma grandmother
    granny hag heiress heroine hostess housekeeper housewife lady landlady lass ma'am madam madame
    mademoiselle maid maiden mama mamma marchioness matron mermaid miss mistress mme mom mother mrs ms mum
    niece nun nurse nymph ogress princess queen rani ranee shepherdess sister sorceress stepdaughter
    stepmother stepsister sultana waitress widow wife witch woman
""")
_PERSONS = words("""
    accountant admiral adult adviser advisor agent aide ally ambassador analyst anybody anyone apprentice
    architect artist assistant astronaut athlete attendant attorney author baker banker barber beggar
    blacksmith boss broker butcher candidate capt captain carpenter ceo chair chamberlain champion chancellor
    chef chief citizen clerk client coach cobbler col colleague colonel comedian commander commissioner
    companion composer comrade cook correspondent councillor counsellor courtier cousin critic customer dancer
    dealer defendant delegate deputy detective dervish diplomat director dissident doctor dr driver economist
    editor elder employee enchanter enemy engineer envoy everybody everyone executive expert farmer fisher
    folk fool foreigner founder friend gardener gen general gov governor guard guest guide heir herald hermit
    highness historian host hunter inhabitant innkeeper inspector investor journalist judge kid lawmaker
    lawyer leader lieutenant lover lt magician magistrate majesty manager mathematician mayor member merchant
    messenger miller minister monarch murderer musician neighbor neighbour nobody novelist officer official
    orphan owner painter parent parson partner passenger pastor patient peasant people person philosopher
    physician pilot player poet police politician premier president prisoner producer prof professor
    prosecutor protester pupil reader rebel refugee regulator rep reporter representative researcher resident
    rev rider rival robber rogue ruler sailor saint scholar scientist secretary sen senator sergeant servant
    shareholder shepherd sheriff shoemaker singer slave smith soldier somebody someone sorcerer speaker
    spokesperson spouse steward stranger strategist student suitor supporter surgeon suspect tailor teacher
    teenager thief tourist trader traveler traveller treasurer troop user veteran victim villager visitor
    volunteer voter warrior weaver winner witness woodcutter worker writer
""")
_ANIMALS = words("""
    angel animal ant ape ass baby bear beast bee beetle bird boar buffalo bull butterfly calf camel cat cattle
    chicken child cock colt cow crab crane creature crocodile crow cub deer demon devil doe dog dolphin donkey
    dove dragon drake duck duckling dwarf eagle eel elephant elf falcon fish foal fox frog gazelle genie ghost
    gnome goat goblin god goose hare hawk hedgehog hen heron horse hound hyena infant jackal kitten lamb lark
    leopard lion lioness lizard magpie mare monkey monster mouse mule nightingale otter owl ox panther parrot
    pig pigeon pike pony puma puppy rabbit ram rat raven reindeer salmon seal serpent shark sheep snail snake
    sparrow spider spirit squirrel stag stallion steed stork swallow swan tiger toad tortoise troll turtle
    whale wolf worm
""")
_AGENTS = words("browser figure model soul")
COMPANIES = words("""
    airline automaker bank broadcaster brewer business carmaker carrier chain chipmaker company conglomerate
    corporation firm group insurer maker manufacturer operator publisher retailer utility
""")
LEGAL_FORMS = words("ab ag bhd co corp cos group holdings inc llc lp ltd nv plc sa spa")
_GROUPS = words("""
    academy administration agency airlines airways alliance army association audience authority band board
    bureau cabinet church class club coalition college commission committee community congress council couple
    court crew crowd department enterprises family federation foundation gang government industries institute
    jury league management military ministry motors navy organisation organization pair panel parliament party
    senate society staff systems team technologies tribe union university
""")
PLACE_NOUNS = words("city colony country county island nation province region state territory town village")

NOUN_KINDS = {
    noun: kind
    for kind, nouns in [
        (MAN, _MEN),
        (WOMAN, _WOMEN),
        (PERSON, _PERSONS),
        (ANIMAL, _ANIMALS),
        (AGENT, _AGENTS),
        (GROUP, _GROUPS | COMPANIES | LEGAL_FORMS),
        (PLACE, PLACE_NOUNS),
    ]
    for noun in sorted(nouns)
}

_AGENT_ENDINGS = ("er", "or", "ee", "ant", "ent")


@cache
def read_table(name: str) -> dict[str, Kind]:
    """A file of `data/`: under each "[kind]" stand its words."""
    table: dict[str, Kind] = {}
    for line in (files("dcse_dist.parsing.english") / "data" / name).read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = Kind(line.strip("[]"))
        elif not line.startswith("#"):
            table.update(dict.fromkeys(line.split(), kind))
    return table


@lru_cache(maxsize=100_000)
def noun_kind(lemma: str) -> Kind:
    """The kind of a singular common noun: from the lists, from WordNet, or else from its ending."""
    lemma = lemma.rpartition("-")[2]
    kind = NOUN_KINDS.get(lemma) or read_table("nouns.txt").get(lemma)
    if kind in (None, PERSON) and lemma.endswith(("woman", "girl", "maid")):
        return WOMAN
    if kind in (None, PERSON) and lemma.endswith(("man", "boy")) and lemma != "human":
        return MAN
    if kind is None and len(lemma) > 4:  # newer than WordNet, or rarer: "vlogger", "barista"
        if lemma.endswith(("ist", "ista", "ian", "person", "keeper")):
            return PERSON
        if lemma.endswith(_AGENT_ENDINGS):
            return AGENT
    return kind or THING

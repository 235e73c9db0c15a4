"""Given names, titles and places. Those listed here are certain; those of `data/names.txt` are hints."""

from dcse_dist.parsing.english.lexicon import GROUP, HUMAN, MAN, NOUN_KINDS, WOMAN, Kind, noun_kind, read_table, words

_MEN = words("""
    aaron abdul abraham adam ahmed alan albert alexander alfred ali andre andrew andy anthony antonio arnold
    arthur barack barry ben benjamin bernard bill billy bob boris brian bruce carl carlos charles charlie
    christopher colin craig dan daniel dave david dennis dick don donald doug douglas ed edgar edmund edward
    edwin eric ernest eugene francis francois frank franz fred frederick friedrich fritz gary geoffrey george
    gerald giovanni gordon graham greg gregory hans harold harry hassan helmut henri henry herbert howard hugh
    ian isaac ivan jack jacob jacques james jason jeff jeffrey jeremy jerry jesus jim jimmy joe johann john
    johnny jon jonathan jose joseph joshua juan karl keith ken kenneth kevin larry lawrence leo leonard louis
    luis luke marc mario mark martin matt matthew max michael michel mike mohammed muhammad nathan neil
    nicholas nick nigel oliver oscar otto patrick paul pedro peter phil philip pierre ralph ray raymond
    richard rick robert roger ron ronald roy rupert ryan sam samuel scott sean simon stanley stephen steve
    steven ted theodore thomas tim timothy todd tom tommy tony victor vincent vladimir walter warren wilhelm
    william
""")
_WOMEN = words("""
    agnes alice amanda amelia amy angela ann anna anne annie barbara beatrice beth betty carol caroline
    catherine charlotte christina christine cinderella claire clara deborah diana diane donna dorothy edith
    eleanor elena eliza elizabeth ellen elsa emily emma esther eva eve fanny fatima florence frances gerda
    grace gretel hannah harriet helen helena hillary irene isabel isabella jane janet jennifer jenny jessica
    jill joan josephine judith judy julia julie karen kate katherine kathleen kathy kitty laura lily linda
    lisa louisa louise lucy lydia maggie margaret maria marie marion martha mary matilda meg melissa michelle
    molly nancy natalie nicole olga olivia pamela patricia polly rachel rebecca rosa rose ruth sally sandra
    sara sarah sharon sophia sophie stephanie susan sylvia teresa theresa ursula victoria wendy
""")
GIVEN_NAMES = dict.fromkeys(sorted(_MEN), MAN) | dict.fromkeys(sorted(_WOMEN), WOMAN)

PLACES = words("""
    afghanistan africa america argentina asia australia austria beijing belgium berlin boston brazil britain
    brussels california canada chicago china cuba denmark egypt england europe florida france germany greece
    hong hungary india indonesia iran iraq ireland israel italy japan kong korea london mexico moscow
    netherlands new norway pakistan paris persia poland portugal prague rome russia scotland shanghai
    singapore spain sweden switzerland sydney syria taiwan texas thailand tibet tokyo toronto turkey u.k u.s
    uk ukraine us usa vienna vietnam wales york zealand
""")
DATES = words("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december jan feb aug sept oct nov dec christmas
""")
# Reports tell these apart by a number or a letter: "Employee #1", "Patient A", "Vehicle 2".
NUMBERED_THINGS = words("aircraft car truck unit vehicle")
NUMBERED = NUMBERED_THINGS | words("""
    agent applicant boy child claimant client co-worker complainant contractor coworker customer cyclist defendant
    detainee doctor driver employee employer firefighter foreman girl individual informant inmate interviewee juror
    laborer man nurse officer operator participant passenger patient pedestrian person pilot plaintiff player prisoner
    resident respondent soldier staff student subject supervisor suspect teacher technician victim volunteer witness
    woman worker
""")
SURNAMES = words("baker barber bishop butler carpenter cook fisher hunter miller shepherd smith weaver")
PEOPLES_ENDINGS = ("ans", "ats", "ers", "ese", "is", "ists")  # or else "Edwards" is plural whenever it is tagged so
# Two people of one surname differ if their titles do: Mrs Bennet and Miss Bennet.
STATIONS = {
    title: station
    for station, titles in enumerate(("mrs madam madame mme", "miss mademoiselle", "mr mister", "master"))
    for title in titles.split()
}


def name_hint(name: str) -> Kind | None:
    """Whether mostly men, women, both or places bear the name, as far as the census and WordNet tell."""
    return read_table("names.txt").get(name)


def title_length(name: list[str] | tuple[str, ...]) -> int:
    """How many of a name's words, in lower case, come before the name proper: 2 in "prime minister tony blair"."""
    if NOUN_KINDS.get(name[-1]) is GROUP:
        return 0
    for at in range(len(name) - 2, -1, -1):
        part = name[at]
        if part in GIVEN_NAMES or noun_kind(part) not in HUMAN:
            continue
        # WordNet has senses for many a name, such as "Mason" and "American".
        if part in NOUN_KINDS or (len(name) - at > 2 and not name_hint(part) and name_hint(name[at + 1]) in HUMAN):
            return at + 1
    return 0

"""English nouns that tell of an event, each with its verb."""

from dcse_dist.parsing.english.lexicon import words


def _with_verbs(text: str) -> dict[str, str]:
    """A noun that stands alone is its own verb."""
    return {entry.partition(":")[0]: entry.rpartition(":")[2] for entry in text.split()}


# "His death", "the death of the king": the one who is named did it.
INTRANSITIVE = _with_verbs("""
    apology:apologise arrival:arrive bankruptcy:go_bankrupt birth:be_born collapse complaint:complain
    confession:confess crash cry death:die demise:die departure:depart disappearance:disappear divorce escape
    explosion:explode fall graduation:graduate illness:be_ill laugh laughter:laugh marriage:marry merger:merge protest
    recovery:recover refusal:refuse resignation:resign retirement:retire retreat return scream
    suicide:commit_suicide surrender victory:win visit wedding:marry withdrawal:withdraw
""")
# "His arrest", "the arrest of the king": it was done to the one who is named.
UNDERGONE = _with_verbs("""
    abduction:abduct acquittal:acquit appointment:appoint arrest assassination:assassinate banishment:banish
    burial:bury capture closure:close conviction:convict coronation:crown defeat demolition:demolish
    deportation:deport destruction:destroy detention:detain dismissal:dismiss election:elect execution:execute
    expulsion:expel extradition:extradite flotation:float hospitalization:hospitalize imprisonment:imprison
    indictment:indict kidnapping:kidnap killing:kill murder nomination:nominate ouster:oust privatisation:privatise
    privatization:privatize promotion:promote rape release removal:remove rescue sacking:sack suspension:suspend
    takeover:take_over trial:try
""")
# These need their "of", and the possessor did it: "Sony's purchase of the studio".
_TRANSITIVE = _with_verbs("""
    acquisition:acquire approval:approve betrayal:betray buyout:buy_out cancellation:cancel completion:complete
    conquest:conquer discovery:discover invasion:invade investigation:investigate launch loss:lose
    publication:publish purchase:buy rejection:reject sale:sell seizure:seize theft:steal
""")
VERBS = INTRANSITIVE | UNDERGONE | _TRANSITIVE

EARLIER_LINKS = words("after because despite following on since upon")
LATER_LINKS = words("ahead before prior till until")
TIME_LINKS = EARLIER_LINKS | LATER_LINKS
NOT_YET = words("""
    a alleged an any apparent attempted eventual expected failed future imminent impending intended likely no own
    pending planned possible potential proposed supposed threatened upcoming
""")
# What these govern has not happened yet: "demanded his resignation", "plans for the sale of the bank".
LOOKING_AHEAD = words("""
    agree anticipate approve arrange ask attempt avoid await bid block call chance consent consider delay
    demand discuss escape expect face fake fear hope negotiate offer oppose order plan plead plot postpone pray
    predict prepare press prevent propose prospect push recommend request risk rumor rumour seek talk threat threaten
    urge wait want wish
""")

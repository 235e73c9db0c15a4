"""What English verbs take: objects, prepositions, and other verbs whose subject they supply."""

from dcse_dist.parsing.english.lexicon import words

# Verbs that mostly go without an object, so that "he turned and saw her" does not turn her.
INTRANSITIVE = words("""
    ache act advance agree aim alight answer apologise apologize appeal appear argue arise arrive awake bark bathe
    be beckon become begin behave belong bend bleed blush boast bounce bow breathe burst call care cease chat cheer
    chuckle climb cling collapse come complain confess consent continue cough crash crawl creep crouch cry dance
    dare dart dash decide decline depart descend die dine disappear dismount dive doze dream dress drift drink
    duck dwell emerge end escape exist fade fail faint fall fight flee float flow fly frown gallop gasp gaze get
    glance go graduate grin groan grow growl grumble happen hasten hesitate hop hope howl hurry intervene jump
    kneel knock land last laugh lean leap lie limp linger listen live look march moan move nod occur pass pause
    peep peer perish plead plunge point pounce pray proceed protest quarrel reach recover refuse reign rejoice
    remain reply resign rest retire retreat return ride rise roar roll run rush sail scream shiver shout shriek
    shrink shrug shudder sigh sing sink sit sleep slide slip smile sneeze snore sob speak spring stagger stand
    stare start starve stay step stoop stop stride stroll struggle stumble succeed surrender swear swim talk think
    travel tremble try tumble turn vanish wait wake walk wander wave weep whisper whistle wink wish wonder work
    yawn yell
""")

# The noun after one of these prepositions is what the verb is done to.
PREPOSITIONAL_VERBS = frozenset(
    (verb, preposition)
    for preposition, verbs in {
        "across": "come run stumble",
        "after": "ask chase go inquire look ride run see",
        "against": "discriminate fight plot rebel testify turn vote",
        "at": "aim bark fire fly frown gaze glance glare grin growl jeer laugh look lunge nod peer point rush scream "
        "shoot shout smile snap sneer stare swear wave wink yell",
        "by": "stand",
        "for": "apply ask call care fall hunt look mourn pay pray provide search send vote vouch wait weep work",
        "from": "escape flee hear hide part separate",
        "in": "believe confide invest trust",
        "into": "break bump crash look run",
        "of": "dispose dream hear think",
        "on": "bet call cheat count depend dote fall fire inform pick pounce prey rely spy step tread turn wait",
        "over": "run trip watch",
        "to": "apologise apologize appeal attend beckon bow cling complain confess lie listen nod pray propose "
        "speak submit surrender talk tend wave write yield",
        "upon": "call come depend fall gaze look pounce prevail rely rush seize set spring wait",
        "with": "agree argue break collide compete consult dance deal dine fight flirt meet merge negotiate part "
        "plead quarrel reason side sleep speak struggle talk wrestle",
    }.items()
    for verb in verbs.split()
)

# The object of these does what follows, even if it is a thing: "the wind caused the mast to break".
OBJECT_CONTROL = words("""
    advise allow ask assist authorise authorize beg behold believe bid cause challenge command compel consider
    convince declare enable encourage entitle expect feel find forbid force get have hear help imagine induce
    instruct intend invite keep lead leave let like make need notice oblige observe order perceive permit persuade
    press prompt push request require see send set show suffer suppose teach tell think urge want warn watch wish
""")
# The subject of these does it, even if the object is a person: "he promised her to come".
SUBJECT_CONTROL = words("betray call follow join meet offer promise thank threaten use visit vow")
SENDING = words("appoint assign bribe choose dispatch employ engage hire pay recruit select send summon train")
# With a gerund, these prepositions tell what the object did or was to do: "punished Nick for skipping".
GERUND_PREPOSITIONS = words("against for from into of with")
# "The day he left" and "the way she spoke" have no object.
ADVERBIAL_NOUNS = words("""
    afternoon day evening hour instant manner minute moment month morning night occasion place reason second time
    way week year
""")
RELATIVE_ADVERBS = words("how when whence where whereby wherein why")

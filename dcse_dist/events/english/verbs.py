"""Classes of English verbs: which are no events, which last, and what they say of a verb that follows them."""

from dcse_dist.parsing.english.lexicon import words

REPORTING = words("say tell ask answer reply exclaim remark inquire enquire retort rejoin quote quoth")
SAYINGS = words("adieu blessing bye farewell goodbye goodnight grace hello mass name prayer spell word")
# These report only when they have a clause or a quotation to report: "cried the king", but "she cried".
MAY_REPORT = words("""
    acknowledge add admit allege announce appear argue assert assume believe call caution claim comment concede
    conclude confirm contend continue cry daresay declare demand doubt echo emphasise emphasize ensure estimate
    expect explain fancy forecast gasp growl guess hope imagine indicate insist know maintain mean murmur mutter
    note observe predict presume reckon reiterate repeat report respond resume return reveal roar scream seem shout
    show shriek sigh sob stammer state stress suggest suppose suspect think trust warn whisper wish wonder yell
""")
# Of those, the ones that are deeds too, where no quotation is near: "admitted that he had lied".
DECLARING = words("admit announce concede conclude confirm declare demand explain insist reveal warn")
# These say how things are related, as "be" does, and are no events.
RELATIONS = words("""
    amount comprise concern consist constitute contain entail equal exceed feature include involve range relate
    represent revolve seem signify total
""")
# A question, and an order, in reported speech.
ASKING = words("ask enquire inquire question wonder")
ORDERING = words("bark beg command insist instruct order plead snap tell urge warn")

# With a verb after them, these are no events but say that it happened: "began to weep" is an event of weeping.
# The key is the verb with its particle; the value holds what may link the two, "" for a bare -ing form.
CARRIERS = {
    **dict.fromkeys(words("begin start continue commence"), ("to", "")),
    **dict.fromkeys(words("proceed manage contrive happen chance hasten venture remember get able"), ("to",)),
    **dict.fromkeys(("keep", "keep on", "carry on", "end up", "wind up", "finish", "burst out", "resume"), ("",)),
    **dict.fromkeys(("go on", "bother", "dare"), ("to", "")),
    **dict.fromkeys(("succeed", "persist"), ("in",)),
    **dict.fromkeys(words("glad happy pleased delighted sorry surprised astonished relieved lucky"), ("to",)),
    **dict.fromkeys(("set about",), ("",)),
    "turn out": ("to",),
}
# "Did not manage to catch" is an event of not catching, and so is "was unable to catch".
PASS_DENIAL_ON = words("manage contrive succeed get happen bother able")
UNABLE = words("unable")
# Denied, these say that it did happen: "did not fail to come", "could not help laughing".
OMITTING = words("fail forget neglect omit help resist hesitate")
# "Is going to sell", "is said to have sold": the second verb is the event, and it is only possible.
PROSPECTIVE = words("about appear be bound certain due likely need ought seem set sure unlikely")
PROSPECTIVE_PASSIVES = words("""
    allege believe bind destine doom estimate expect forecast intend mean poise predict project report rumor rumour
    say schedule see set slate suppose suspect think understand
""")
HABITUAL = words("accustom accustomed tend wont")
# With these the object did what follows: "forced him to sign", "saw him fall". Passives leave only that event.
COMPELLING = words("compel force oblige")
CAUSING = COMPELLING | words("cause convince get have help induce lead let make persuade prompt")
PERCEIVING = words("behold catch feel find hear notice observe see watch")
# The subject did what follows: "regretted selling the farm".
LOOKING_BACK = words("admit confess enjoy recall regret remember")
# "Prevented him from entering": he did not.
PREVENTING = words("""
    abstain ban bar block desist deter disqualify dissuade exclude excuse exempt forbid hinder hold keep
    preclude prevent prohibit protect refrain restrain save shrink spare stop
""")
# "Convicted of stealing" is a fact, unlike "accused of stealing".
ESTABLISHING = words("act ashamed boast convict fact guilty method process proud repent task tire tired weary")

# What follows these in a clause may not be so. Nouns and adjectives that take such a clause are here too.
UNCERTAIN = words("""
    accusation afraid allegation allege anxious appear assume assumption belief believe bet chance charge claim concern
    concerned condition confident daresay demand deny doubt doubtful dream envisage expect expectation false fancy
    fear forecast guess hope hopeful idea imagine imagination impossible lest likely notion order possibility
    possible pray predict presume pretence pretend probable propose provide reckon recommend request risk rumor
    rumour seem speculate speculation suggest suggestion suppose suspect suspicion theory think trust unclear unlikely
    untrue urge wish worried worry
""")
# What follows these is so even if they are denied or asked: "did you know that he left?"
FACTIVE = words("""
    aware discover fact find forget glad know learn matter mind notice realise realize regret remember sorry surprise
    surprised tell wonder
""")

# Lasting states, in any tense.
STATIVE = words("""
    abound account admire adore afford await bear believe belong border care cherish command consider cost
    cover delight depend deserve desire despise detest differ dislike doubt dread dwell earn enjoy envy esteem excel
    exist expect fancy favor favour fear fit hate have hope imply inhabit intend interest know lack last like live
    loathe long love matter mean measure mind need occupy overlook owe own pity possess prefer pride
    reign rely remain require resemble reside respect rule serve sound suffice suit suppose surround teem trust
    understand value want wear weigh wish worship yearn
""")
# Passing states, which are events of their subject: "she was ill".
STATES = words("""
    absent afraid alarmed alive alone amazed angry annoyed anxious ashamed asleep astonished awake bankrupt blind
    bored broke busy calm cold confused content curious dead delighted depressed desperate devastated disappointed
    disgusted dizzy drunk eager embarrassed enraged excited exhausted faint free frightened furious glad grateful
    guilty happy heartbroken homeless horrified hungry ill impatient impressed indignant innocent insolvent jealous
    late lonely mad miserable nervous overjoyed pale pleased poor pregnant profitable proud puzzled ready relieved
    restless rich sad safe satisfied scared shocked sick silent sleepy sorry startled successful surprised
    suspicious terrified thirsty tired unconscious uneasy unemployed unhappy unwell upset weak weary wet worried
""")
# In the present tense, the first tell a story and the second a habit.
DONE_ONCE = words("""
    abduct agree arrest arrive attack awaken betray collapse confess confront crash decide die discover escape explode
    find flee grab inherit kidnap kill lose marry meet murder notice quit realise realize recognise recognize rescue
    resign reveal rob shoot sink stab steal
""")
ROUTINES = words("""
    bake commute cook drink eat feed grow keep manage offer play practise produce provide read say sell sleep smoke
    speak study teach think use work write
""")
WEATHER = words("drizzle freeze hail rain sleet snow thaw thunder")
# States when a thing does them, and acts when a person does.
DESCRIBING = words("""
    allow bind dangle descend divide enable extend face fill form give hang hold induce keep lead
    lie look make offer present prevent promise reflect render rest run separate show sit slope stand stretch
    suggest teach
""")
# States in the passive, unless a person is said to do them: "the walls were hung with maps".
DESCRIBING_PASSIVES = words("""
    adorn arm arrange attach border bound call carpet carve clothe confine connect decorate drape dress edge embroider
    enclose engrave fasten fill flank frame fringe furnish hang hold line litter make mark mingle mould name
    ornament paint pile protect screen set shade shape station streak stud stuff tie tint top trim veil wrap
""")
# With an adjective or a noun these are much like "be": "felt sure", "kept cool".
LINKING = words("appear call feel find hold keep lie look prove sit stand stay think")
# "Had a heart attack" and "had supper" happened; "had a farm" did not.
HAPPENINGS = words("""
    accident adventure affair argument attack baby bath bite breakdown breakfast chat coffee collision
    conversation crash dance dinner discussion dispute dream drink encounter fall feast fight fit glimpse haircut
    idea interview laugh lesson look lunch meal meeting miscarriage nap nightmare operation party picnic quarrel
    relapse rest ride row seizure shock shower sleep smoke snack stroke supper surgery swim talk tea vision walk wash
    wedding word
""")

# As participles these are prepositions or labels: "including Spain", "aged 80", "a man named Bo".
PREPOSITION_FORMS = words("""
    according aged assuming barring compared concerning considering depending excepting excluding including
    notwithstanding owing pending provided providing regarding respecting supposing
""")
LABEL_FORMS = words("called christened dated dubbed ended ending entitled following given known named titled totalling")
# Their passive without an agent is a state, like an adjective after "be".
STATE_PASSIVES = words("""
    accustom acquaint base bind compose concern determine dispose entitle head incline interest involve know locate
    mistake relate resolve situate suppose tire
""")
# Without an object these are passive, whatever the tag says: "was found and arrested".
TRANSITIVE = words("""
    admit allow appoint arrest banish bear beat behead bury capture carry catch charge choose convict crown defeat
    deport detain devour discharge dismiss educate elect execute expel fine fire force hang hire hit hospitalize
    imprison injure invite jail kidnap kill murder order praise promote punish question release replace rescue reward
    rob sack save seize sell send sentence shoot slay stab sue suspend take throw torture transfer treat try wound
""")
# After a fronted place, what follows these verbs is their subject: "there lived a king", "in it lay a ring".
PRESENTING = words("live dwell lie stand sit hang come appear arise rise reign")
# These bring someone on stage, so a relative clause on the newcomer tells what came next.
INTRODUCING = PRESENTING | words("be behold call fetch find have hear hire meet notice perceive reach see send summon")
# A place that one comes back to has its past: "returned to the town where she grew up".
RETURNING = words("leave remember return revisit show visit")

ARCHAIC_AUXILIARIES = words(
    "art canst couldst didst dost doth hadst hast hath shalt thee thou thy wast wert wilt wouldst"
)
HYPHENATED_PREFIXES = words("co de non pre re un")
# Past forms that the lemmatizer leaves as they are, or takes for another verb.
PAST_FORMS = {
    "bade": "bid",
    "bore": "bear",
    "fell": "fall",
    "felt": "feel",
    "found": "find",
    "lit": "light",
    "saw": "see",
    "slew": "slay",
    "smelt": "smell",
    "spake": "speak",
    "stricken": "strike",
}
# Past forms that look like the present.
UNCHANGING = words("beat bet bid burst cast cost cut hit hurt lay let put quit read set shed shut split spread thrust")
# An -ing form after these tells what else was done: "sat sewing", "came running".
ACCOMPANIED = words("come fall lie remain return ride run sit stand stay walk")
AIMS = words("""
    aim alternative ambition answer care challenge choice course duty goal hope idea intention it job key mission
    object objective option plan point priority problem purpose role solution step strategy task that thing this
    thought trick way wish
""")
# After these, even "on", "in" and "with" lead to what has not happened: "insisted on paying".
INTENDING = words("""
    agree bank bend bent charge concentrate count decide depend determine focus insist intent interest interested keen
    plan rely resolve task threaten work
""")

# Forms that the lemmatizer misreads, whatever their tag, and words that it takes for verbs in older texts.
MISREAD_FORMS = dict(
    form.split(":")
    for form in """
    singing:sing swinging:swing getten:get gotten:get got:get drank:drink drunk:drink forgave:forgive forgot:forget
    strove:strive betook:betake wove:weave bent:bend spilt:spill spelt:spell shorn:shear stopt:stop dropt:drop
    stept:step staid:stay spake:speak drave:drive surprized:surprise repassed:repass cometh:come goeth:go
    maketh:make giveth:give knoweth:know
    """.split()  # noqa: SIM905
)
NO_VERBS = words("""
    aforesaid athwart aught belike beloved betwixt ere fain hitherto o perforce sha straightway thereto tis twas
    unheeded unheeding whereof wherewith wo ye
""")

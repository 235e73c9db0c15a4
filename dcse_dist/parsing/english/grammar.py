"""The English words that converting a tree's labels, mending it and guessing its tags depend on."""

from dcse_dist.parsing.english.lexicon import words

COPULA = "be"
NEGATION = "not"
CONTRACTED_NEGATIONS = frozenset({"n't", "n’t"})
INFINITIVE_MARKER = "to"
AGENT_MARKER = "by"

LINKING_VERBS = frozenset({"appear", "become", "remain", "resemble", "seem", "stay"})
SMALL_CLAUSE_VERBS = frozenset({"hear", "help", "let", "make", "see", "watch"})  # "she let him go"
PLACE_ADVERBS = frozenset({"away", "back", "here", "there", "where"})  # may be the predicate: "he was away"
MODALS = frozenset({"can", "could", "may", "might", "must", "shall", "should", "will", "would"})
PRONOUN_TAGS = {"who": "WP", "whom": "WP", "what": "WP", "whose": "WP$", "which": "WDT", "that": "DT"}
QUESTION_WORDS = words("how what when where whether which who")
NOMINATIVES = words("he i she they thou we")
MOTION = words("come drive fly go live pass ride run sail sit stand stay stop travel walk")  # "passed by the mill"

# Verbs by the complement that they take: "agreed to go", "asked him to go", "let him go", "stopped going".
INFINITIVE = words("""
    afford agree aim appear arrange aspire attempt be bear begin bother care cease chance claim come commence consent
    conspire continue contrive dare decide decline deign demand deserve determine endeavor endeavour fail fear forget go
    gon grow happen hasten hate hesitate hope learn long manage neglect offer omit opt ought plan pledge plot prepare
    presume pretend proceed profess propose prove refuse regret remain remember resolve seek seem serve set start strive
    struggle swear tend threaten try turn undertake use venture volunteer vow wait wan yearn
""")
OBJECT_AND_INFINITIVE = words("""
    accustom advise allege allow ask assume authorise authorize beg believe beseech bid bind call cause challenge choose
    command commission compel condemn consider convince declare deem delight design desire destine direct doom drive
    elect empower enable encourage entitle entreat estimate expect find forbid force forecast get have hear help implore
    incline induce inspire instruct intend invite judge know lead leave like love make mean motivate need oblige order
    permit persuade please poise predict prefer press project promise prompt push reckon remind report request require
    rumor rumour say schedule see show slate suffer suppose surprise take teach tell tempt think train trust understand
    urge want warn wish
""")
GERUND = words("""
    abandon admit appreciate avoid begin bother catch cease come commence consider continue delay deny dislike end enjoy
    feel find finish get go hate have hear help imagine include involve keep leave lie like love mean mind miss notice
    observe postpone practice practise prefer prevent propose quit recall recommend regret remain remember report
    require resist resume risk see send set show sit stand start stop suggest try watch
""")
# Besides verbs of speech, these may come after their clause: "it was late, he knew".
CLAUSE = words("""
    acknowledge appear assert assume believe bet caution concede confess contend decide estimate expect fancy fear feel
    figure guess hear hope imagine indicate know learn maintain mean predict read realise realize reckon reflect
    remember report reveal see seem show stress suppose suspect swear tweet understand
""")
# The tagger misses these where a sentence opens with them.
PAST_FORMS = dict(
    form.split(":")
    for form in words("""
        ate:eat bled:bleed bought:buy built:build caught:catch drank:drink drew:draw drove:drive dug:dig fed:feed
        fell:fall felt:feel flew:fly fought:fight hid:hide hung:hang led:lead left:leave lit:light lost:lose met:meet
        paid:pay ran:run rang:ring rode:ride rose:rise sang:sing sat:sit saw:see shot:shoot slept:sleep sold:sell
        spent:spend spoke:speak stole:steal swam:swim swept:sweep threw:throw woke:wake won:win wore:wear
    """)
)


def inflected_verb_tag(word: str, has_auxiliary: bool) -> str:
    """The likeliest Penn tag of a verb form, in lower case, that is not its lemma."""
    if word.endswith("ing"):
        return "VBG"
    if word.endswith("s") and word != "was":
        return "VBZ"
    return "VBN" if has_auxiliary else "VBD"

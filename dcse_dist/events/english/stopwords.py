"""Words that get no vector: they say too little, and would make all trees look alike."""

from dcse_dist.parsing.english.lexicon import words

STOP_WORDS = words("""
a an the this that these those some any each every either neither all both few more most other another such
same own no not nor only very too so than then there here now once again just also even still yet ever
i me my mine myself we us our ours ourselves you your yours yourself yourselves thou thee thy thine ye
he him his himself she her hers herself it its itself they them their theirs themselves one x
who whom whose which what when where why how whether
be am is are was were been being have has had having hath hast do does did doing done dost doth
can could may might must shall should will would ought 's 'm 're 've 'd 'll n't ca wo
and or but if because as until while although though
of at by for with about against between into onto upon through during before after above below
to from up down in out on off over under further
""")
PLACEHOLDERS = frozenset({"X", "not"})
CONTENTLESS = STOP_WORDS | {"X", "oneself"}  # as an event is written
# Without a complement these say next to nothing: "X take -> X put".
VAGUE_VERBS = frozenset({"take", "put", "give", "get", "make", "have", "do", "bring", "go", "come", "find", "leave"})
LIGHT_VERBS = VAGUE_VERBS | {"be", "become", "keep", "let", "set", "use", "hold", "turn", "seem", "feel", "grow", "lay"}
STATES = frozenset({"have", "seem", "know", "want", "like", "think", "mean", "need"})  # no step of a script
VIEWING = frozenset({"see", "hear", "find", "watch", "let", "make", "feel", "have", "behold", "observe"})
# What people type, and an event is mostly written without.
UNWRITTEN = words("a an the he she they i we you his her their my him them was were is are has had did")

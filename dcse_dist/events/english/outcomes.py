"""Outcomes that exclude each other, at which a story forks. Word vectors take them for near twins."""

# A line is one fork. A verb stands for its whole sense in `synonyms`.
_FORKS = """
convict, acquit
die, recover, survive
win, lose
succeed, fail
agree, refuse
accept, refuse
approve, refuse, veto, block
confess, deny
pass, fail
hit, miss
flee, surrender
catch, flee
obey, disobey
allow, forbid
forgive, punish
sink, float
soar, plunge
increase, reduce
"""

FORKS = [line.split(", ") for line in _FORKS.strip().splitlines()]

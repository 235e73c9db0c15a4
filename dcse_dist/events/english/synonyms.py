"""Verbs that tell of much the same event. Word vectors cannot say so: to them, "buy" is much like "sell"."""

# A line is one sense, and a verb stands under its commonest. In a phrase, the verb comes first.
_SENSES = """
sleep, slumber, doze, nap, fall asleep, go to sleep, drop asleep, sink into sleep, fall into sleep, doze off
wake, awake, awaken, waken, wake up
rise, arise, get up, stand up, spring up, jump up, start up, spring to foot, start to foot, rise to foot
sit, sit down, seat, take seat, take chair, resume seat, sink into chair
lie down, go to bed, get into bed, lay oneself
kneel, fall on knee, sink on knee, drop on knee, go on knee
stoop, bend, lean over, bend over
stop, halt, pause, stand still, come to halt, come to stop
stay, remain, linger, tarry
wait, await
arrive, reach
return, come back, go back, get back
depart, go away, go off, take leave
set out, set off, set forth, start off, start out
enter, come in, go in, walk in, step in, go into, come into
go out, walk out, step out, leave room, quit room
ascend, climb, go up, go upstairs, clamber, scramble up
descend, go down, come down, go downstairs, come downstairs, climb down
dismount, alight, get down
approach, draw near, come near, come up, advance
retreat, withdraw, retire, draw back, fall back
flee, run away, run off, escape, take flight
hurry, hasten, rush, dash, make haste
walk, stroll, stride, saunter, pace
wander, roam, ramble, rove
travel, journey
jump, leap, spring, bound
creep, crawl
chase, pursue, run after
disappear, vanish
appear, emerge
hide, conceal
look, glance, gaze, stare, peer, peep
see, behold, perceive, notice, observe, espy, spy, catch sight, descry, discern
search, seek, look for, hunt for
find, discover
examine, inspect, scrutinize, scrutinise
listen, hearken
read, peruse
think, reflect, ponder, muse, meditate, consider
remember, recollect, recall
understand, comprehend, realize, realise
suppose, imagine, fancy, presume, guess
decide, resolve, determine, make up mind
hesitate, falter, waver
try, attempt, endeavour, endeavor, strive
want, wish, desire, long, yearn
fear, dread
hate, detest, loathe, abhor
love, adore, fall in love
weep, cry, sob, burst into tear, shed tear
laugh, chuckle, giggle, burst into laugh, burst into laughter
smile, grin, beam
blush, flush, colour, color, redden
tremble, shiver, shudder, quiver, quake
groan, moan
scream, shriek, shout, yell, cry out, call out
mutter, murmur, mumble
faint, swoon
grieve, mourn, lament
frighten, terrify, scare, alarm
astonish, amaze, surprise, astound
speak, talk, converse, chat
ask, inquire, enquire
answer, reply, respond
beg, entreat, implore, beseech
promise, pledge, vow, swear
agree, consent, assent
refuse, reject, turn down
admit, confess, acknowledge, concede
order, command
allow, permit
forbid, prohibit, ban
forgive, pardon
greet, salute
scold, rebuke, reproach, chide
help, aid, assist
rescue, save
protect, defend, guard
comfort, console, soothe
embrace, hug, clasp
marry, wed
seize, grasp, grab, snatch, clutch, grip, catch hold, take hold, lay hold
lift, pick up, take up
throw, fling, hurl, toss, cast
pull, drag, tug, haul
push, shove, thrust
strike, hit, smite
knock, tap, rap
kill, slay, murder, put to death
die, perish, pass away
wound, injure, hurt
fight, battle
defeat, conquer, vanquish, overcome
break, smash, shatter
destroy, demolish, wreck
tie, bind, fasten
shut, close
light, kindle
burn, set fire
mend, repair
build, construct, erect
wash, bathe
eat, devour, gobble
dine, sup, breakfast, lunch
drink, sip, quaff
fall ill, fall sick, sicken, become ill, take ill
begin, commence
finish, complete, conclude
continue, go on, proceed, resume
show, display, exhibit
choose, select
gather, collect
obtain, procure
buy, purchase, acquire
steal, rob, plunder
hire, employ, recruit
sack, dismiss, oust, lay off
resign, step down, stand down, quit
appoint, nominate
arrest, detain, apprehend, take into custody
imprison, jail, gaol, incarcerate
release, free, liberate, set free
accuse, charge, indict
convict, find guilty
acquit, exonerate
investigate, probe
attack, assault, assail
announce, unveil, disclose, reveal
report, post
expect, anticipate, forecast, predict
plan, intend, aim
approve, endorse, ratify
cancel, scrap, call off
postpone, delay, defer, put off
increase, boost
reduce, slash, trim
soar, surge, rocket
plunge, plummet, slump, tumble
found, establish, set up
"""

SENSES = [[tuple(phrase.split()) for phrase in line.split(", ")] for line in _SENSES.strip().splitlines()]

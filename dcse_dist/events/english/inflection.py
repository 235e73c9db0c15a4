"""The two forms of an English verb that a phrase needs: "falls" and "fallen"."""

import re

from dcse_dist.parsing.english.lexicon import words

_PARTICIPLES = dict(
    form.split(":")
    for form in words("""
    awake:awoken bear:borne beat:beaten begin:begun bend:bent beset:beset bet:bet bid:bidden bind:bound bite:bitten
    bleed:bled blow:blown break:broken breed:bred bring:brought build:built burst:burst buy:bought cast:cast
    catch:caught choose:chosen cling:clung come:come cut:cut deal:dealt dig:dug do:done draw:drawn drink:drunk
    drive:driven eat:eaten fall:fallen feed:fed feel:felt fight:fought find:found flee:fled fling:flung fly:flown
    forsake:forsaken freeze:frozen get:gotten give:given go:gone grind:ground grow:grown hang:hung hear:heard
    hide:hidden hit:hit hold:held hurt:hurt keep:kept know:known lay:laid lead:led leave:left lend:lent let:let
    light:lit lose:lost make:made mean:meant meet:met pay:paid put:put quit:quit read:read rend:rent rid:rid
    ride:ridden ring:rung rise:risen run:run say:said see:seen seek:sought sell:sold send:sent set:set sew:sewn
    shake:shaken shear:shorn shed:shed shoot:shot show:shown shut:shut sing:sung sink:sunk sit:sat slay:slain
    sleep:slept slide:slid sling:slung slit:slit smite:smitten sow:sown speak:spoken spend:spent spin:spun spit:spat
    split:split spread:spread spring:sprung stand:stood steal:stolen stick:stuck sting:stung strike:struck
    string:strung swear:sworn sweep:swept swim:swum swing:swung take:taken teach:taught tear:torn tell:told
    think:thought throw:thrown thrust:thrust tread:trodden wake:woken wear:worn weave:woven weep:wept win:won
    wind:wound wring:wrung write:written relay:relayed
    """)
)
_PREFIXED = re.compile(r"(.*-|be|broad|fore?|mis|off|out|over|re|un|under|up|with)(.+)")
# One short syllable, or a stressed last one.
_DOUBLES = re.compile(
    r"(^|-)(qu|[^aeiou]*)[aeiou][bdgklmnprt]$|(mit|quit|pel|trol|cur|[^f]fer|quip|nap|gret|hor|deter)$"
)


def third_person(verb: str) -> str:
    if verb in ("be", "have"):
        return "is" if verb == "be" else "has"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(s|x|z|ch|sh|[^o]o)$", verb) else "s")


def participle(verb: str) -> str:
    if verb in _PARTICIPLES:
        return _PARTICIPLES[verb]
    if (parts := _PREFIXED.fullmatch(verb)) and parts[2] in _PARTICIPLES:
        return parts[1] + _PARTICIPLES[parts[2]]
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ied"
    if _DOUBLES.search(verb) and verb not in ("limit", "vomit"):
        return verb + verb[-1] + "ed"
    return verb.removesuffix("e") + "ed"

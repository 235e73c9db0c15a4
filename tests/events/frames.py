"""Cases for `tests.events.cases`, made by putting each of some actions into each of some frames.

A line is a frame and what to expect of its first action. In a frame, N is a name, he, him and his its pronouns, M
another person; V, Vs, Ved, Ven and Ving are forms of the action, and W and its forms those of a second one.
T and its forms are a verb that takes a person as its object. The answers are model-labelled.
"""

import random
import re
from collections.abc import Iterator
from typing import Any

_ACTIONS = """
    sell/sold/sold/selling the farm; lock/locked/locked/locking the door; write/wrote/written/writing the letter
    leave/left/left/leaving the village; pay/paid/paid/paying the rent; resign/resigned/resigned/resigning
    break/broke/broken/breaking the window; sign/signed/signed/signing the contract; drown/drowned/drowned/drowning
    eat/ate/eaten/eating the cake; cross/crossed/crossed/crossing the river; win/won/won/winning the prize
    water/watered/watered/watering the roses; hide/hid/hidden/hiding in the barn; read/read/read/reading the note
    move/moved/moved/moving to Leeds; cut/cut/cut/cutting the rope; apologise/apologised/apologised/apologising
    feed/fed/fed/feeding the horses; board/boarded/boarded/boarding the train; swim/swam/swum/swimming to the shore
"""
_TREATMENTS = """
    arrest/arrested/arrested/arresting; rob/robbed/robbed/robbing; bite/bit/bitten/biting; hire/hired/hired/hiring
    catch/caught/caught/catching; rescue/rescued/rescued/rescuing; beat/beat/beaten/beating; hit/hit/hit/hitting
    elect/elected/elected/electing; sack/sacked/sacked/sacking; invite/invited/invited/inviting
"""
_PEOPLE = (
    *((name, "he", "him", "his") for name in ("Peter", "Simon", "Victor", "Harold", "the farmer", "the king")),
    *((name, "she", "her", "her") for name in ("Alice", "Clara", "Rachel", "the widow", "the girl")),
)
_OTHERS = ("the guards", "the neighbours", "the soldiers", "the villagers")
_FRAMES = {
    "negation": """
        N never Ved. | N did not V. | N didn’t V. | N has not yet Ven. | N no longer Vs. | N could not V.
        N neither Ved nor Wed. | N neither Wed nor Ved. | N did not W or V. | N never Wed, Ved or complained.
        N did not W, nor did he V. | N Wed without Ving. | Without Ving, N Wed. | N Wed instead of Ving.
        N Wed rather than V. | Never did N V. | Not once did N V. | At no point did N V. | N cannot V.
        Neither N nor his brother Ved. | N and his brother came. Neither of them Ved. | N Wed but did not V.
        The men came. None of them Ved. | The men came. Not one of them Ved. | N Wed, not Ving. | N won't V.
        N did not even V. | N Wed without ever Ving. | Far from Ving, N Wed. | N had never before Ven.
        N did not W, and neither did he V. | N Wed without having Ven. | N Wed without waiting or Ving.
        N almost Ved. | N very nearly Ved. | N refrained from Ving. | M stopped N from Ving. | M kept N from Ving.
        N was barred from Ving. | N was too weak to V. | N was unable to V. | N Wed. He had not Ven.
        => negated
        Nobody Ted N. | No one Ted N. | No stranger ever Ted N. | None of M Ted N. | Not a soul Ted N.
        N was never Ten. | N wasn't Ten. | N escaped without being Ten. | Neither of M Ted N.
        => negated slot=object
    """,
    "false negation": """
        N not only Ved but also Wed. | N not only Wed but Ved. | Not only did N V, but he also Wed.
        No doubt N Ved. | N no doubt Ved. | Not long afterwards N Ved. | Not surprisingly, N Ved.
        N Ved in no time. | N did not W but Ved. | N did not W, and Ved. | N Ved with no trouble.
        Not until noon did N V. | N did not V until noon. | N did not fail to V. | N could not help Ving.
        No wonder N Ved. | N Ved not far from here. | N Ved, not his brother. | None other than N Ved.
        N never Wed, but he Ved. | N Ved and never Wed. | N did nothing but V. | N Ved no fewer than six times.
        N lost no time in Ving. | It was not long before N Ved. | N, who never Wed, Ved. | N not merely Ved but Wed.
        => affirmed
        No sooner had N Ven than he Wed. | N had no sooner Ven than he Wed. | Hardly had N Ven when he Wed.
        Scarcely had N Ven before he Wed. | N had hardly Ven when he Wed. | N had barely Ven when he Wed.
        => affirmed before=W
    """,
    "failed or refused": """
        N failed to V. | N refused to V. | N forgot to V. | N declined to V. | N neglected to V. | N avoided Ving.
        N did not manage to V. | N never managed to V. | N did not dare to V. | N didn't bother to V.
        N was not able to V. | N decided not to V. | N never got to V. | N did not succeed in Ving.
        N refused to W or V. | N decided against Ving. | N dared not V. | N was not allowed to V.
        => negated
    """,
    "modal": """
        N may V. | N might have Ven. | N must V. | N should V. | N will V tomorrow. | N would have Ven.
        N ought to V. | N is going to V. | N was about to V. | N is likely to V. | N is expected to V.
        N will W and V. | N might W or V. | Perhaps N Ved. | N allegedly Ved. | N'll V. | N has to V.
        N was supposed to V. | N is to V next week. | N had better V. | N is said to have Ven. | N needs to V.
        M feared that N had Ven. | M hoped N would V. | N dreamed that he Ved. | N wished he had Ven.
        M alleged that N Ved. | N was accused of Ving. | N thought of Ving. | N went to town to V.
        N Wed in order to V. | N Wed so that he could V. | N denied that he had Ven. | N is Ving next week.
        It is possible that N Ved. | There was a rumour that N had Ven. | N was on the point of Ving.
        N Wed in the hope of Ving. | M demanded that N V. | N pretended that he had Ven. | N will begin to V.
        => possible
    """,
    "conditional": """
        If N Vs, he will W. | If N Ved, he would W. | N will W if he Vs. | Unless N Vs, he will W.
        If N had Ven, he would have Wen. | Had N Ven, he would have Wen. | Should N V, he will W.
        N Wed in case he Ved. | N will W provided that he Vs. | N will W as long as he Vs. | Suppose N Vs.
        Were N to V, he would W. | N looked as if he had Ven. | If N Ws and Vs, he will be sorry.
        When N Vs, he will W. | N will W as soon as he Vs. | Even if N Vs, he will W.
        N Wed lest he V. | If only N had Ven! | N would have Ven if he had Wen. | N will W once he has Ven.
        N may stay on condition that he Vs. | N acted as though he had Ven. | Assuming N Vs, he will W.
        => possible
        If Ten, N faces ten years in prison. | N will W if Ten. | If he is Ten, N will W. | Unless Ten, N will W.
        => possible slot=object
    """,
    "question": """
        Did N V? | Why did N V? | Has N Ven? | Will N V? | N Ved? | When did N W and V? | Didn't N V?
        "Did you V?" asked N. | "Have you Ven?" N asked. | Could N have Ven? | N Ved, didn't he? | Is N Ving?
        Does N V? Nobody knows. | Did N V, or did he W? | “Why did you V?” said N. | Should N V?
        => question
        Was N Ten? | Who Ted N? | Why was N Ten? | Did M T N?
        => question slot=object
        Did N W after he Ved? | N Ved, but did he W? | "Why?" asked N, and Ved. | N Ved and asked, "Who is there?"
        => actual
    """,
    "imperative": """
        "T him!" cried N. | "T her at once," said N. | "Please T them," N begged. | "Don't T him!" N shouted.
        N turned. "Go and T the thief!" | "Never T a stranger," said N. | "You T that man!" N ordered.
        "Guards, T him!" said N. | 'Now T the boy,' said N. | "Let us T him," said N. | "Do T him," said N.
        => command quoted
        N is outside. T him. | Find N and T him. | Do not T N. | First T the driver, then rest. | Just T him.
        => command
    """,
    "quoted speech": """
        "I Ved," said N. | N said, "I Ved." | “I have Ven,” N said. | 'I Ved,' N whispered. | ‘I Ved,’ said N.
        "I Wed. Then I Ved," N said. | "Yesterday," said N, "I Ved." | N sighed. "I Ved." | N wrote: "We Ved."
        => quoted actual
        "Hello," said N, and he Ved. | N Ved and said, "Hello." | N said that he Ved. | "Yes," N said, Ving.
        "Goodbye!" N Ved. | N called it a "disgrace" and Ved. | The boys' friend N Ved. | "No," said N. He Ved.
        => unquoted actual
    """,
    "passive": """
        N was Ten. He Wed. | N was Ten by M and Wed. | Ten by M, N Wed. | N had been Ten. He Wed.
        After being Ten, N Wed. | Having been Ten, N Wed. | N got Ten. He Wed. | N got himself Ten. He Wed.
        N was found and Ten. He Wed. | N got Ten by M and Wed. | N Wed after getting Ten. | N, Ten by M, Wed.
        N has got Ten twice. He Wed. | N Wed after he was Ten. | M had N Ten. He Wed. | Once Ten, N Wed.
        => slot=object before=W
        N Wed and got Ten. | N Wed and was Ten. | N is being Ten. | N keeps getting Ten. | N never got Ten.
        => slot=object
        N was Ten and Ved. | N was Ten on Monday and later Ved. | N got up and Ved. | N has Wen and Ven.
        => slot=subject
    """,
    "control verb": """
        N managed to V. | N succeeded in Ving. | N remembered to V. | M forced N to V. | M made N V.
        M persuaded N to V. | N was forced to V. | N was able to V. | N ended up Ving. | N went on to V.
        N regretted Ving. | M helped N V. | M saw N V. | M caught N Ving. | N happened to V. | N finished Ving.
        M thanked N for Ving. | N admitted Ving. | N started Ving. | N Wed, only to V. | N Wed by Ving.
        => actual affirmed slot=subject
        N wanted to V. | N tried to V. | N promised to V. | M told N to V. | M urged N to V. | N planned to W and V.
        N considered Ving. | N threatened to V. | N hoped to begin Ving. | N dreamed of Ving. | M asked N to V.
        => possible
    """,
    "before or after": """
        N Wed after he Ved. | N Wed after Ving. | After Ving, N Wed. | Before N Wed, he Ved. | N Ved before he Wed.
        Before Wing, N Ved. | N Ved before Wing. | N Wed because he Ved. | N Wed once he had Ven. | N Ved until he Wed.
        N Wed as soon as he Ved. | N Wed, having Ven. | Having Ven, N Wed. | N Wed when he Ved. | On Ving, N Wed.
        N Wed two days after he Ved. | N Wed shortly after Ving. | N Wed, for he had Ven. | N Wed on Ving.
        N Wed since he had Ven. | N Wed the moment he Ved. | N Wed only after Ving. | N Ved, so he Wed.
        N Wed. Earlier he Ved. | N Wed. Before that, he Ved. | N Wed, but first he Ved. | Prior to Wing, N Ved.
        N Wed after he rested and Ved. | N Wed, although he had Ven. | An hour before he Wed, N Ved.
        N Ved, after which he Wed. | N Ved. Afterwards he Wed. | N Wed on Friday. The day before, he Ved.
        N Wed despite Ving. | Because N Ved, he Wed. | N has Wen since he Ved. | N did not W until he had Ven.
        N Wed a year after Ving. | N Wed immediately after he Ved. | N Ved and then Wed. | N Wed by Ving.
        => before=W
    """,
    "past perfect": """
        N Wed. He had Ven. | N Wed because he had Ven. | N, who had Ven, Wed. | N had Ven. He Wed.
        N Wed. He had already Ven. | When N Wed, he had already Ven. | By the time N Wed, he had Ven.
        N Wed. He'd Ven the night before. | N Wed. He had rested and Ven. | N Wed. He had rested. He had Ven.
        N Wed, but he had Ven. | N Wed and sighed. He had Ven a year earlier. | N Wed. He had been Ving.
        N had Ven before he Wed. | N had just Ven when he Wed. | N Wed. He had never Ven. | N, who Ved, Wed.
        => before=W
        N Wed, because M had Ted him. | N Wed. He had been Ten. | M Ted N, who then Wed. | N, whom M Ted, Wed.
        => before=W slot=object
    """,
    "relative clause": """
        M Ted N, who had Ven. | M Ted the man who Ved. | M Ted the woman that Ved. | M Ted N, who Ved last year.
        => before=T slot=subject
        M Ted N, who later Ved. | M Ted N, who promptly Ved.
        => after=T
    """,
    "general": """
        N Vs every year. | N used to V. | N always Ved. | N would often V. | N usually Vs. | Every spring N Ved.
        Whenever N Ved, he Wed. | N sometimes Ved. | N Vs on Sundays.
        => general
    """,
}
_SLOT = re.compile(r"\b(?:[VWT](?:s|ed|en|ing)?|N|M|[Hh]e|him(?=\b|self)|his)(?=\b|self)")
_SHORT = {
    "negated": ("negated", True),
    "affirmed": ("negated", False),
    "quoted": ("quoted", True),
    "unquoted": ("quoted", False),
}


def framed_cases(each: int) -> Iterator[dict[str, Any]]:
    """`each` cases a frame, as lines of the cases' file."""
    generator = random.Random(0)
    actions, treatments = (re.split(r"[;\n]\s*", text.strip()) for text in (_ACTIONS, _TREATMENTS))
    for kind, block in _FRAMES.items():
        for frames, answer in re.findall(r"(.*?)=> ([^\n]*)", block, re.DOTALL):
            for frame in re.split(r" \| |\n\s*", frames.strip()):
                for _ in range(each):
                    chosen = dict(
                        zip("VWT", [*generator.sample(actions, 2), generator.choice(treatments)], strict=True)
                    )
                    yield {"kind": kind, "frame": frame} | _fill(frame, answer, chosen, generator)


def _fill(frame: str, answer: str, actions: dict[str, str], generator: random.Random) -> dict[str, Any]:
    name, he, him, his = generator.choice(_PEOPLE)
    slots = {"N": name, "M": generator.choice(_OTHERS), "he": he, "He": he, "him": him, "his": his}
    lemmas = {}
    for letter, action in actions.items():
        forms, _, rest = action.partition(" ")
        lemmas[letter], *others = forms.split("/")
        present = lemmas[letter] + "e" * lemmas[letter].endswith(("ss", "ch")) + "s"
        for ending, form in zip(("", "s", "ed", "en", "ing"), (lemmas[letter], present, *others), strict=True):
            slots[letter + ending] = f"{form} {rest}".strip()
    text = _SLOT.sub(lambda found: slots[found[0]], frame)
    text = re.sub(r"(^\W?|[.!?]\"? )([a-z])(?!(?:ried|aid|sked)\b)", lambda found: found[1] + found[2].upper(), text)
    expect: dict[str, Any] = {}
    for item in answer.split():
        key, _, value = item.partition("=")
        expect |= {key: lemmas.get(value, value)} if value else dict([_SHORT.get(key, ("status", key))])
    return {"text": text, "verb": lemmas["V" if re.search(r"\bV(s|ed|en|ing)?\b", frame) else "T"], "expect": expect}

"""Link a name to its other forms."""

from dcse_dist.parsing.coreference.actors import ADMITTED, Actor
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.coreference.nouns import ActorsByWord, differ
from dcse_dist.parsing.english.lexicon import GROUP, HUMAN, NAME, Kind
from dcse_dist.parsing.english.names import PLACES, STATIONS


class Names:
    def __init__(self) -> None:
        self._by_part = ActorsByWord()

    def remember(self, mention: Mention, actor: Actor) -> None:
        for part in mention.name:
            self._by_part.add(part, actor, mention)
        if len(mention.name) > 1 and mention.kind not in HUMAN:
            self._by_part.add(_initials(mention.name), actor, mention)

    def find(self, mention: Mention) -> Actor | None:
        """Of the actors who bear the name or a form of it, the one who was called just so, or is talked of most."""
        name, admitted, station = mention.name, ADMITTED[mention.kind], STATIONS.get(mention.noun)
        best, most = None, 0.0
        for part in (name[-1], name[0]) if name[1:] else name:
            for actor, earlier in self._by_part.latest_first(part):
                # "Philip Morris" looks like a man, but is not one after "Philip Morris Inc".
                is_firm = actor.kind is GROUP and not mention.noun and name == actor.name[: len(name)]
                if not (is_firm or actor.kind in admitted):
                    continue
                if station is not None and actor.station not in (None, station):
                    continue
                if name == earlier.name or name == actor.name:
                    if mention.kind not in HUMAN and differ(mention, actor):
                        continue
                    weight = 4.0 if (name, mention.noun) == (earlier.name, earlier.noun) else 2.0
                elif _shortens(name, actor.name, _bearer(actor)) or _shortens(actor.name, name, _bearer(mention)):
                    weight = 1.0
                else:
                    continue
                weight *= actor.count**0.5 * (0.5 + actor.salience(mention.position))
                if weight > most:
                    best, most = actor, weight
        return best


def _bearer(named: Actor | Mention) -> Kind:
    return named.hint if named.kind is NAME and named.hint in HUMAN else named.kind


def _initials(name: tuple[str, ...]) -> str:
    return "".join(part[:1] for part in name)


def _shortens(short: tuple[str, ...], full: tuple[str, ...], kind: Kind) -> bool:
    """Whether `short` is a way to say `full`, the name of something of that kind."""
    if not 0 < len(short) < len(full):
        return False
    if kind in HUMAN:
        return all(part in full for part in short)
    if short == (_initials(full),):
        return True
    if short[-1] in PLACES:
        return False
    if short == full[: len(short)]:
        return True
    return kind is NAME and (short == full[-len(short) :] or short == (full[0], full[-1]))

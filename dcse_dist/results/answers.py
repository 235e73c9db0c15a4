"""What a run's counts say of some events: its rules, then what was observed. The commands and the report ask here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, tee
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import STOP_WORDS
from dcse_dist.mining.facts import happened
from dcse_dist.mining.rules import HOLDS, LACKS, REVERSES, SEQUENCE, STRONGEST_FIRST
from dcse_dist.mining.rules.families import meaning_of
from dcse_dist.mining.rules.subtrees import read_subtrees
from dcse_dist.results.evidence.examples import ANYWHERE, find_examples
from dcse_dist.results.evidence.passages import passages_of
from dcse_dist.results.labelled import phrase_of
from dcse_dist.results.observed import Observations, distinct, is_news
from dcse_dist.results.question import Asked
from dcse_dist.results.reading import counted, fold, supported_rules
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import RULES, SIDES, SUBTREES
from dcse_dist.runtime.store.tables import partitions, rows_with

if TYPE_CHECKING:
    from dcse_dist.results.saved import SavedModel

ATTESTED, BACKGROUND, BROADER, OBSERVED, WEAK = "attested", "background", "broader", "observed", "weak"
PREDICTED = "predicted"
FEWEST_DOCUMENTS = 2  # of a rule, unless the user says otherwise
_MOST_DEPARTURES, _LEADING = 3, 5
WITHOUT_EVENTS = ("sequences", "graphs")
_FEWEST_CASES = 5  # below that, the event is counted without some of its details
_IS_SURE = (pc.field("strength") > 0) | pc.field("background").isin([HOLDS])
_ABOVE_CHANCE = _IS_SURE | pc.coalesce(pc.field("lift") > 1, pc.field("pmi") > 0)
Answer = dict[str, Any]


class Answers:
    """An answer has the columns of `query.ANSWERS`, and the `meaning` of the event that it offers."""

    def __init__(
        self,
        folder: Folder,
        events: Sequence[Asked],
        selection: Selection,
        models: Callable[[], Sequence["SavedModel"]],
        min_documents: int | None = None,
        executor: Executor = IN_PROCESS,
    ) -> None:
        """The `models` help to rank what was observed. They are loaded only if something was."""
        self._folder, self._selection, self._models, self._executor = folder, selection, models, executor
        self._fewest = min_documents or 1
        forms = {form: event.cut_to(form) for event in events for level in event.forms for form in level}
        self._numbers = {form: number for number, form in enumerate(forms)}
        self._rules = _rules_with(folder, list(forms), selection, min_documents or FEWEST_DOCUMENTS)
        self.observations = None  # an export has no documents
        if partitions(folder, "event_types") and load_record(folder).settings.get("items") not in WITHOUT_EVENTS:
            asked = pa.Table.from_pylist([*forms.values()], SUBTREES)
            self.observations = Observations.of(folder, asked, selection, executor)
        weak = self._rules[:0] if self.observations else self._rules.filter(~_IS_SURE & _ABOVE_CHANCE)
        self._surest = pa.concat_tables([self._rules.filter(_IS_SURE), weak]).combine_chunks()
        self._places = defaultdict[str, set[int]](set)  # of each event's rules among those
        for side in SIDES:
            for place, name in enumerate(self._surest[f"{side}_event"].to_pylist()):
                self._places[name].add(place)
        names = sorted(self._places)
        self._trees = dict(
            zip(names, read_subtrees(folder, names, STOP_WORDS).to_pylist() if names else (), strict=True)
        )

    def of(self, events: Sequence[Asked], preceding: bool, top: int) -> list[list[Answer]]:
        """For each of the events. The models score all at once, so many cost little more than one."""
        if not self.observations:
            return [self._of(event, preceding, top, event.written, ()) for event in events]
        forms = list(map(self.counted_form, events))
        rows = self.observations.telling([self._numbers[form] for form in forms], preceding, self._models)
        return [
            self._of(event, preceding, top, form, own) for event, form, own in zip(events, forms, rows, strict=True)
        ]

    def _of(self, event: Asked, preceding: bool, top: int, form: str, rows: Iterable[Answer]) -> list[Answer]:
        """Rules leave half of the places to the `rows` that were observed of that `form`, if those need them.

        Of the rules without an order, only those that also lead among the observations come before these.
        """
        rules = self.rules(event, preceding)
        sure, weak = ([rule for rule in rules if (rule["kind"] == WEAK) == flag] for flag in (False, True))
        if not self.observations:
            first = sure[: (top + 1) // 2 if sure and sure[0]["kind"] == BROADER else top]
            return [*first, *islice(distinct(weak, meanings_of(first)), max(top // 2 - len(first), 0))]
        own, other = SIDES[:: -1 if preceding else 1]
        number, asked = self._numbers[form], {f"{own}_event": form, f"{own}_phrase": event.phrase_of(form)}
        rows = (row for row in rows if row["support"] >= self._fewest)
        seen = (
            row | asked | {"kind": OBSERVED, f"{other}_event": row["event"], f"{other}_phrase": row["phrase"]}
            | {"wanted": (number, preceding, row["event"])}
            for row in rows
        )  # fmt: skip
        if event.is_of_log:  # one list, the commonest first
            tested = {rule[f"{other}_event"]: rule for rule in sure if rule[f"{own}_event"] == form}
            return [row | tested.get(row["event"], {}) for row in islice(seen, top)]
        ahead, ranked = tee(seen)
        counts = self.observations.counts(number, preceding, [rule[f"{other}_event"] for rule in sure]) if sure else {}
        sure = [
            counts.get(rule[f"{other}_event"], {}) | rule if rule[f"{own}_event"] == form else rule for rule in sure
        ]
        leading = meanings_of(list(islice(ahead, _LEADING)))
        early = [rule for rule in sure if rule["is_ordered"] or any(map(rule["meaning"].repeats, leading))]
        late = [rule for rule in sure if rule not in early]
        places = top - min(len(early), (top + 1) // 2) - min(len(late), top // _LEADING)
        observed = list(islice(distinct(ranked, meanings_of(sure)), places))
        return [*early[: top - len(observed)], *observed, *late][:top]

    def rules(self, event: Asked, preceding: bool) -> list[Answer]:
        """Those of the event itself, else of its largest parts, the surest first. A family comes once.

        A rule without an order is found from both of its sides, and is turned so that it reads as the others do.
        """
        levels = [list(self._rules_of(event, level, preceding)) for level in range(len(event.forms))]
        found = next((some for some in levels if any(rule["kind"] != WEAK for rule in some)), levels[0])
        return sorted(
            found, key=lambda rule: (rule["kind"] == WEAK, not rule["is_ordered"], rule["kind"] == BACKGROUND)
        )

    def _rules_of(self, event: Asked, level: int, preceding: bool) -> Iterator[Answer]:
        (own, other), forms, given = SIDES[:: -1 if preceding else 1], event.forms[level], set()
        places = sorted({place for form in forms for place in self._places[form]})
        for rule in fold(self._surest.take(places), len(places)) if places else ():
            kind, is_ordered = standing_of(rule, event.is_of_log)
            if rule[f"{own}_event"] not in forms:
                if is_ordered or kind == WEAK:
                    continue
                rule |= {"x_event": rule["y_event"], "y_event": rule["x_event"]}
                rule |= {"support": rule["n_reversed"], "n_reversed": rule["support"]}
            trees = {side: self._trees[rule[f"{side}_event"]] for side in SIDES}
            meaning = meaning_of(trees[other])
            if is_news(meaning, [event.meaning(event.written)]) and rule[f"{other}_event"] not in given:
                given.add(rule[f"{other}_event"])
                rule |= {f"{side}_phrase": phrase_of(tree, tree["event"]) for side, tree in trees.items()}
                kind = BROADER if level and kind == ATTESTED else kind
                yield rule | {
                    "kind": kind,
                    "rule_kind": rule["kind"],
                    "is_ordered": is_ordered,
                    "meaning": meaning,
                    "score": None,
                }

    def departures(self, event: Asked, preceding: bool) -> list[str]:
        """The rules of the background that this corpus clearly lacks, or has the other way round."""
        own = "y" if preceding else "x"
        rules = self._rules.filter(pc.field("background").isin([LACKS, REVERSES]))
        texts = {
            LACKS: "Here that is in {documents}, where {expected:.1f} would be chance.",
            REVERSES: "Here the order is the reverse.",
        }
        return [
            f'A large corpus has "{rule["x_phrase"]}" with "{rule["y_phrase"]}". '
            + texts[rule["background"]].format(documents=counted(rule["n_happened"], "document"), **rule)
            for rule in rules.filter(pc.field(f"{own}_event") == event.written)[:_MOST_DEPARTURES].to_pylist()
        ]

    def counted_form(self, event: Asked) -> str:
        """The most detailed form of the event that happened often enough to be counted, else the commonest."""
        assert self.observations
        occurrence = self.observations.occurrence
        forms = (form for level in event.forms for form in level)
        return max(forms, key=lambda form: min(occurrence(self._numbers[form]).n_cases, _FEWEST_CASES))

    def summary(self, event: Asked) -> list[dict[str, Any]]:
        """How often the event happened, and its `counted_form` if that is another: as numbers and as `text`."""
        if not self.observations:
            return []
        rows: list[dict[str, Any]] = []
        for form in dict.fromkeys([event.written, self.counted_form(event)]):
            found = self.observations.occurrence(self._numbers[form])
            subject = f'The counts below are for "{event.phrase_of(form)}", which' if rows else "That"
            place = "that part of the corpus" if self._selection else "these documents"
            text = f"{subject} is not told as happening in {place}."
            if found.n_cases:
                whom = f"{counted(found.n_actors, 'actor')} in {counted(found.n_documents, 'document')}"
                text = f"{subject} happened {counted(found.n_cases, 'time')}, to {whom}."
            text += f" It is only foreseen, asked or ordered {counted(found.n_unreal, 'time')}." * bool(found.n_unreal)
            rows.append({"event": form, "phrase": event.phrase_of(form), **found._asdict(), "text": text})
        return rows

    def with_passages(self, answers: Sequence[Answer], count: int) -> list[Answer]:
        """Adds `passages`, the same as `examples`, and the sentences of one example."""
        keys = [(answer.get("rule_id", ""), ANYWHERE) for answer in answers]
        sorter = self._sorter if self._selection else None
        found = find_examples(self._folder, {key for key in keys if key[0]}, max(count, 1), sorter, self._executor)
        wanted = [answer["wanted"] for answer in answers if "wanted" in answer]
        seen = iter(self.observations.examples(wanted, max(count, 1)) if self.observations else ())
        own = [next(seen) if "wanted" in one else found.get(key, []) for one, key in zip(answers, keys, strict=True)]
        shown = passages_of(self._folder, [some[:count] for some in own], self._executor)
        rows = []
        for answer, some, passages in zip(answers, own, shown, strict=True):
            spots = zip(SIDES, some[0].spots if some else (), strict=False)
            first = {f"{side}_{name}": getattr(spot, name) for side, spot in spots for name in ("text", "status")}
            rows.append(answer | first | {"passages": passages, "examples": [passage.cell() for passage in passages]})
        return rows

    def _sorter(self, rows: pa.Table) -> list[str | None]:
        return [ANYWHERE if flag else None for flag in self._selection.flags(rows)]


def standing_of(rule: Answer, is_of_log: bool) -> tuple[str, bool]:
    """What kind of answer a row of rules/ is, and whether it has an order. In a log, each direction has a rule."""
    kind = ATTESTED if rule["strength"] > 0 else BACKGROUND if rule["background"] == HOLDS else WEAK
    is_ordered = rule["kind"] in (SEQUENCE, None) or (kind, rule["background_kind"]) == (BACKGROUND, SEQUENCE)
    return kind, is_ordered or is_of_log


def meanings_of(answers: Sequence[Answer]) -> list:
    return [answer["meaning"] for answer in answers]


def _rules_with(folder: Folder, forms: list[str], selection: Selection, min_documents: int) -> pa.Table:
    """Within a selection, those that it has, commonest first, with the `support` and `n_happened` of that part."""
    is_wanted = pc.field("x_event").isin(forms) | pc.field("y_event").isin(forms)
    parts = (rules.filter(is_wanted) for rules in supported_rules(folder, min_documents, [LACKS, REVERSES]))
    rules = pa.concat_tables([RULES.empty_table(), *parts]).sort_by(STRONGEST_FIRST)
    if not selection or not len(rules):
        return rules
    columns, ids = ["rule_id", "doc_id", "group_id", "chain", "x_status", "y_status"], rules["rule_id"].to_pylist()
    files = partitions(folder, "matches")
    matches = pa.concat_tables(selection.filter(rows_with(folder, name, "rule_id", ids, columns)) for name in files)
    facts = matches.filter(happened(matches["x_status"]) & happened(matches["y_status"]))
    for name, rows in {"support": matches, "n_happened": facts}.items():
        found = rows.group_by("rule_id").aggregate([("group_id", "count_distinct")])
        groups = found["group_id_count_distinct"].take(pc.index_in(rules["rule_id"], found["rule_id"].combine_chunks()))
        rules = rules.set_column(rules.schema.get_field_index(name), name, groups)
    return rules.filter(pc.field("n_happened") >= min_documents).sort_by([("n_happened", "descending")])

import pyarrow as pa

from dcse_dist.results.evidence.examples import ANYWHERE, Example, Spot, find_examples
from dcse_dist.results.evidence.passages import passages_of
from dcse_dist.runtime.store.folder import Folder, parquet_bytes
from dcse_dist.runtime.store.record import RunRecord
from dcse_dist.runtime.store.schemas import EXTRACTIONS, PARSES


def test_a_long_pair_of_facts_beats_short_ones_that_are_not_and_any_other_is_marked(tmp_path):
    def row(rule, text, x_status, y_status):
        places = {"doc_id": text, "group_id": text, "x_sentence": 0, "y_sentence": 0}
        return {"rule_id": rule, "x_text": text, "y_text": text, "x_status": x_status, "y_status": y_status} | places

    folder = Folder.at(tmp_path)
    RunRecord().save(folder)
    first = [row("hang", "Hang!", "actual", "command")] * 9 + [row("wed", "If we wed?", "possible", "question")]
    second = [row("hang", "They tried him and hanged him.", "actual", "actual"), row("old", "No status.", None, None)]
    for number, rows in enumerate((first, second)):
        folder.write(
            f"extractions/{number}.parquet", parquet_bytes(pa.Table.from_pylist(rows, EXTRACTIONS), EXTRACTIONS)
        )
    found = find_examples(folder, [(rule, ANYWHERE) for rule in ("hang", "wed", "old")], 5)
    assert {rule: [example.caveat for example in some] for (rule, _), some in found.items()} == {
        "hang": ["", "the second is a command"],
        "wed": ["the first is only possible; the second is asked"],
        "old": [""],
    }


def test_a_mark_splits_no_word_and_a_gap_or_a_cut_shows(tmp_path):
    folder, document = Folder.at(tmp_path), "0" * 16
    RunRecord().save(folder)
    rows = [
        {"sentence": 0, "words": ["I", "do", "n't", "sleep", "."], "spaces": [True, False, True, False, True]},
        {"sentence": 2, "words": ["I", "wept", *["on"] * 100], "spaces": [True] * 102},
    ]
    parses = pa.Table.from_pylist([row | {"doc_id": document} for row in rows], PARSES)
    folder.write("parses/0.parquet", parquet_bytes(parses, PARSES))
    spots = Spot(2, "", [1], "X weep", "actual"), Spot(0, "", [2, 3], "X not sleep", "actual")
    ((passage,),) = passages_of(folder, [[Example(document, document, spots)]])
    assert passage.cell()["marked"] == "I [don't sleep]. … I [wept]" + " on" * 39 + " …"

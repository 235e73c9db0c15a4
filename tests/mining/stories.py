"""Rules and scripts of made-up stories, each the events of one actor, without a parse or a fit."""

import numpy as np
import pyarrow as pa

from dcse_dist.mining.discoveries import BY_CUES, Order
from dcse_dist.mining.extractions import extraction_files
from dcse_dist.mining.rules.mining import mine
from dcse_dist.mining.scripts.mining import mine_scripts
from dcse_dist.model.items.sentences import KIND
from dcse_dist.runtime.executor.steps import Steps
from dcse_dist.runtime.store.folder import parquet_bytes
from dcse_dist.runtime.store.partitions import Store
from dcse_dist.runtime.store.record import RunRecord
from dcse_dist.runtime.store.schemas import EVENT, EVENTS, PAIRS, SIDES
from tests.mining.random_trees import flat


def chores(rng, count, kinds=40):
    return [f"X chore{number}" for number in rng.integers(kinds, size=count)]


def _tables(stories, first):
    """An event is as `flat` reads it. After one that ends in a comma, a cue gives the order."""
    events, x, y, cues, kept = [], [], [], [], []
    for number, story in enumerate(stories, first):
        for step, text in enumerate(story):
            for earlier in range(max(step - 3, 0), step):
                x.append(len(events) - step + earlier)
                y.append(len(events))
                cues.append("after" if earlier == step - 1 and story[earlier].endswith(",") else "text")
            ids = {"event_id": f"{number:08x}{step:08x}", "doc_id": f"{number:016x}", "group_id": f"{number:016x}"}
            place = {"chain": 0, "step": step, "sentence": step, "status": "actual"}
            events.append(flat(text.strip(",")) | ids | place | {"text": f"{number}.{step}"})
            kept.append([node for node, chosen in enumerate(events[-1]["chosen"]) if chosen])
    written = pa.array([" ".join(one["labels"][n] for n in own) for one, own in zip(events, kept, strict=True)])
    events = pa.Table.from_pylist(events, EVENTS)
    pairs = {name: events[name].take(x) for name in ("doc_id", "group_id", "chain")} | {"cue": cues}
    found = {"score": np.zeros(len(x))}
    for side, rows in zip(SIDES, (x, y), strict=True):
        pairs |= {f"{side}_{name}": events[name].take(rows) for name in (*EVENT.names, "event_id", "status")}
        found |= {f"{side}_event": written.take(rows), f"{side}_kept": pa.array(kept).take(rows)}
        found[f"{side}_words_kept"] = np.ones(len(x), int)
    pairs = pa.table({field.name: pairs.get(field.name, pa.nulls(len(x), field.type)) for field in PAIRS})
    return events, pairs, pa.table(found)


def mine_stories(stories, parts=1, **given):
    """Each table's rows, by its name."""
    store, sizes = Store.in_memory(), np.zeros(2, int)
    folder, files = store.folder, {}
    RunRecord().save(folder)
    for number, own in enumerate(np.array_split(np.arange(len(stories)), parts)):
        events, pairs, found = _tables([stories[row] for row in own], own[0])
        files |= extraction_files(f"{number:05}", "train", pairs, found)
        files[f"pairs/{number:05}.parquet"] = parquet_bytes(pairs, PAIRS)
        files[f"events/{number:05}.parquet"] = parquet_bytes(events, EVENTS)
        sizes += len(pairs), len(events)
    for name, content in files.items():
        folder.write(name, content)
    counts = mine(folder, list(files), int(sizes[0]), KIND, steps := Steps(store, "report"), **given)
    mine_scripts(folder, folder.names("events"), int(sizes[1]), KIND, Order(BY_CUES not in counts), steps)
    names = ("rules", "subtrees", "event_types", "script_events", "links", "forks", "scripts", "script_edges")
    return {name: pa.concat_tables(map(folder.read_table, folder.names(name))).to_pylist() for name in names}


def attested(tables):
    return {(rule["x_event"], rule["y_event"]): rule for rule in tables["rules"] if rule["strength"] > 0}

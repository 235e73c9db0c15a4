"""Small random events, and the slow and obvious way to prune them."""

from itertools import combinations

import numpy as np
import pyarrow as pa

from dcse_dist.events.columns import write_subtrees
from dcse_dist.mining.rules.containment import LARGEST
from dcse_dist.mining.rules.in_process import mined
from dcse_dist.model.items import sentences
from dcse_dist.runtime.store.ids import to_hex
from dcse_dist.runtime.store.schemas import EVENT, SIDES
from dcse_dist.runtime.store.tables import partitions


def random_event(rng, most=6, verbs=3, nouns=4):
    """A label follows from the node's depth, so that equal texts have equal trees."""
    parents, depths, attached = [-1], [0], [False]
    for node in range(1, rng.integers(1, most + 1)):
        parents.append(int(rng.integers(node)))
        depths.append(depths[parents[-1]] + 1)
        attached.append(bool(rng.random() < 0.3))
    labels = [f"X verb{rng.integers(verbs)}"]
    labels += [f"{'by' if attached[n] else 'noun'}{depths[n]}-{rng.integers(nouns)}" for n in range(1, len(parents))]
    order = rng.permutation(len(parents)).tolist() if rng.random() < 0.3 else list(range(len(parents)))
    return event(
        [labels[node] for node in order],
        [-1 if parents[node] < 0 else order.index(parents[node]) for node in order],
        [attached[node] for node in order],
    )


def event(labels, parents, attached):
    root = labels[parents.index(-1)].split()
    return {
        "verb": next(word for word in root if word not in ("X", "not")),
        "slot": "subject" if root[0] == "X" else "object",
        "negated": "not" in root,
        "indexes": list(range(len(labels))),
        "parents": parents,
        "words": ["" if fixed else label for label, fixed in zip(labels, attached, strict=True)],
        "labels": labels,
        "attached": attached,
    }


def flat(text):
    """From "X fall +ill (slowly)": the root's label, a word that DCSE keeps, and one that it drops."""
    root = [word for word in text.split() if word[0] not in "+("]
    rest = [word for word in text.split() if word[0] in "+("]
    labels = [" ".join(root), *(word.strip("+()") for word in rest)]
    chosen = [True, *(word[0] == "+" for word in rest)]
    return event(labels, [-1, *[0] * len(rest)], [False] * len(labels)) | {"chosen": chosen}


def as_side(events, side="x"):
    return pa.Table.from_pylist(events, EVENT).rename_columns([f"{side}_{name}" for name in EVENT.names])


def prunings(one):
    """The text of each subtree, with its size."""
    optional = [node for node, above in enumerate(one["parents"]) if above >= 0 and not one["attached"][node]]
    choices = [kept for size in range(len(optional) + 1) for kept in combinations(optional, size)]
    chosen = np.array([node in kept for kept in choices for node in range(len(one["parents"]))])
    texts, kept = write_subtrees(as_side([one] * len(choices)), "x", chosen)
    sizes = [len(set(nodes) & set(optional)) for nodes in kept.to_pylist()]
    return {text: size for text, size in zip(texts.to_pylist(), sizes, strict=True) if size <= LARGEST}


def extracted(rows, write=write_subtrees):
    """The two tables of a part, from (x, y, group) rows whose events have `chosen`. By default no text recurs."""
    pairs, events = {"group_id": to_hex(np.array([row[2] for row in rows]))}, {"score": np.zeros(len(rows))}
    for number, side in enumerate(SIDES):
        own = [{"text": f"{side} {row[2]} {place}"} | row[number] for place, row in enumerate(rows)]
        table = as_side(own, side)
        pairs |= {name: table[name] for name in table.column_names}
        pairs[f"{side}_status"] = [one.get("status", "actual") for one in own]
        events[f"{side}_event"], events[f"{side}_kept"] = write(table, side, np.concatenate([e["chosen"] for e in own]))
        events[f"{side}_words_kept"] = np.ones(len(rows), int)
    return pa.table(pairs), pa.table(events)


def mine_rows(rows, parts=1, kind=sentences.KIND, table="rules"):
    folder = mined((extracted(rows[part::parts], kind.write) for part in range(parts)), kind)
    return pa.concat_tables(map(folder.read_table, partitions(folder, table))).to_pylist()

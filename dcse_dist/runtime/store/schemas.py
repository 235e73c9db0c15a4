"""The tables of a run folder. docs/outputs.md defines each column."""

import pyarrow as pa

_TEXT, _INT, _COUNT, _REAL, _FLAG = pa.string(), pa.int32(), pa.int64(), pa.float64(), pa.bool_()
_TEXTS, _INTS = pa.list_(_TEXT), pa.list_(_INT)

SIDES = ("x", "y")
METHODS = ("dcse", "dcse_kept", "pmi", "conditional", "fixed_phsic", "whole_phsic", "cosine")
NEGATIVES = ("random", "same_document")

DOCUMENTS = pa.schema(
    {
        "doc_id": _TEXT,
        "group_id": _TEXT,
        "name": _TEXT,
        "source": _TEXT,
        "location": _TEXT,
        "date": _TEXT,
        "is_pair": _FLAG,
        "text": _TEXT,
        "metadata": pa.map_(_TEXT, _TEXT),
    }
)
SENTENCE = pa.schema(
    {
        "paragraph": _INT,
        "words": _TEXTS,
        "lemmas": _TEXTS,
        "upos": _TEXTS,
        "xpos": _TEXTS,
        "heads": _INTS,
        "deprels": _TEXTS,
        "entities": _INTS,
        "spaces": pa.list_(_FLAG),
        "feats": _TEXTS,
    }
)
PARSES = pa.schema([("doc_id", _TEXT), ("sentence", _INT), *SENTENCE])

# A pair has these columns twice, as x_NAME and y_NAME. From `indexes` on they are an `events.trees.Tree`.
EVENT = pa.schema(
    {
        "sentence": _INT,
        "root": _INT,
        "mention": _INT,
        "verb": _TEXT,
        "slot": _TEXT,
        "negated": _FLAG,
        "text": _TEXT,
        "indexes": _INTS,
        "parents": pa.list_(pa.int8()),
        "words": _TEXTS,
        "labels": _TEXTS,
        "attached": pa.list_(_FLAG),
    }
)
EVENTS = pa.schema(
    [
        *{"event_id": _TEXT, "doc_id": _TEXT, "group_id": _TEXT, "chain": _INT, "step": _INT}.items(),
        *{"status": _TEXT, "quoted": _FLAG}.items(),
        *EVENT,
    ]
)
ACTORS = pa.schema({"doc_id": _TEXT, "chain": _INT, "name": _TEXT, "pronoun": _TEXT, "n_events": _INT})
PAIRS = pa.schema(
    [
        *{"pair_id": _TEXT, "doc_id": _TEXT, "group_id": _TEXT, "protagonist": _TEXT, "chain": _INT}.items(),
        ("gap", _INT),
        *(column.with_name(f"{side}_{column.name}") for side in SIDES for column in EVENT),
        *dict.fromkeys(("x_event_id", "y_event_id", "x_status", "y_status", "cue"), _TEXT).items(),
    ]
)
# The pairs of sequences and graphs have these too: for each node, a mask of the nodes that it links to.
LINK_COLUMNS = pa.schema({f"{side}_links": pa.list_(pa.uint64()) for side in SIDES})
EXTRACTIONS = pa.schema(
    {
        "pair_id": _TEXT,
        "rule_id": _TEXT,
        "doc_id": _TEXT,
        "group_id": _TEXT,
        "split": _TEXT,
        "x_sentence": _INT,
        "y_sentence": _INT,
        "x_text": _TEXT,
        "y_text": _TEXT,
        "x_event": _TEXT,
        "y_event": _TEXT,
        "x_kept": _INTS,
        "y_kept": _INTS,
        "score": _REAL,
        "x_status": _TEXT,
        "y_status": _TEXT,
    }
)
RULES = pa.schema(
    {
        "rule_id": _TEXT,
        "x_event": _TEXT,
        "y_event": _TEXT,
        "n_pairs": _COUNT,
        "n_documents": _COUNT,
        "n_wordings": _COUNT,
        "pmi": _REAL,
        "score": _REAL,
        "strength": _REAL,
        "shares_word": _FLAG,
        "support": _COUNT,
        "n_reversed": _COUNT,
        "lift": _REAL,
        "q_value": _REAL,
        "kind": _TEXT,
        "family": _TEXT,
        "x_phrase": _TEXT,
        "y_phrase": _TEXT,
        "n_happened": _COUNT,
        "expected": _REAL,
        "lift_low": _REAL,
        "lift_high": _REAL,
        "n_in_order": _COUNT,
        "n_against": _COUNT,
        "order_q": _REAL,
        "background": _TEXT,
        "background_q": _REAL,
        "background_kind": _TEXT,
        "wait": _REAL,
    }
)
SUBTREES = pa.schema(
    [
        *{"event": _TEXT, "n_extractions": _COUNT}.items(),
        *map(EVENT.field, ("verb", "slot", "negated", "parents", "words", "labels", "attached")),
    ]
)
EVENT_TYPES = pa.schema({"event_id": _TEXT, "event": _TEXT, "phrase": _TEXT})
MERGES = pa.schema({"event": _TEXT, "as": _TEXT, "occurs": _FLAG, "verb": _TEXT, "slot": _TEXT, "negated": _FLAG})
MATCHES = pa.schema(
    [
        *map(EXTRACTIONS.field, ("rule_id", "x_event", "y_event")),
        *map(PAIRS.field, ("pair_id", "doc_id", "group_id", "chain", "x_event_id", "y_event_id")),
        *(EXTRACTIONS.field(f"{side}_{name}") for name in ("sentence", "text", "kept", "status") for side in SIDES),
    ]
)
SCRIPT_EVENTS = pa.schema(
    {"event": _TEXT, "verb": _TEXT, "slot": _TEXT, "negated": _FLAG, "form": _TEXT, "labels": _TEXTS, "support": _COUNT}
    | {"phrase": _TEXT}
)
LINKS = pa.schema(
    dict.fromkeys(("first", "second", "support", "forward", "backward"), _INT)
    | {"lift": _REAL, "n_happened": _INT, "q_value": _REAL, "order_q": _REAL}
)
FORKS = pa.schema(
    dict.fromkeys(("after", "first", "second"), _TEXT)
    | dict.fromkeys(("n_first", "n_second", "n_both", "n_after"), _COUNT)
    | {"q_value": _REAL}
)
SCRIPTS = pa.schema(
    {
        "script_id": _INT,
        "step": _INT,
        "event": _TEXT,
        "is_seed": _FLAG,
        "basis": _TEXT,
        "support": _COUNT,
        "linked_to": _TEXT,
        "lift": _REAL,
        "n_in_order": _COUNT,
        "n_reversed": _COUNT,
        "phrase": _TEXT,
        "fork": _INT,
    }
)
SCRIPT_EDGES = pa.schema(
    [
        SCRIPTS.field("script_id"),
        *map(RULES.field, ("x_event", "y_event", "x_phrase", "y_phrase", "kind", "support", "n_happened", "lift")),
        *map(RULES.field, ("q_value", "n_in_order", "n_against", "order_q")),
    ]
)
SCRIPT_MATCHES = pa.schema(
    {"script_id": _INT, "doc_id": _TEXT, "chain": _INT, "steps": _INTS, "events": _TEXTS, "event_ids": _TEXTS}
)
APPLIED_EVENTS = pa.schema([*EVENTS, ("event", _TEXT), ("surprise", _REAL)])
PREDICTIONS = pa.schema(
    {"pair_id": _TEXT, "doc_id": _TEXT, "kind": _TEXT, "x_event": _TEXT, "y_event": _TEXT}
    | dict.fromkeys(METHODS, _REAL)
)
REJECTED = pa.schema({"stage": _TEXT, "source": _TEXT, "location": _TEXT, "reason": _TEXT})
TRACE = pa.schema(
    {"sweep": _INT}
    | dict.fromkeys(("hsic", "objective", "acceptance", "top_share", "words_kept", "seconds"), _REAL)
    | {"development_loss": _REAL}
)
ATTRIBUTES = pa.schema(
    dict.fromkeys(("activity", "attribute", "value", "label"), _TEXT)
    | {"low_up_to": _REAL, "high_above": _REAL, "support": _COUNT}
)
ATTRIBUTES_FILE = "attributes.parquet"  # of an event log

TABLES = {
    "documents": DOCUMENTS,
    "rejected": REJECTED,
    "parses": PARSES,
    "events": EVENTS,
    "actors": ACTORS,
    "pairs": PAIRS,
    "trace": TRACE,
    "extractions": EXTRACTIONS,
    "predictions": PREDICTIONS,
    "rules": RULES,
    "subtrees": SUBTREES,
    "event_types": EVENT_TYPES,
    "matches": MATCHES,
    "script_events": SCRIPT_EVENTS,
    "links": LINKS,
    "forks": FORKS,
    "scripts": SCRIPTS,
    "script_edges": SCRIPT_EDGES,
}
APPLIED_TABLES = TABLES | {"events": APPLIED_EVENTS, "script_matches": SCRIPT_MATCHES}  # in what `dcse apply` writes


def of_logs(tables: dict[str, pa.Schema]) -> dict[str, pa.Schema]:
    """With what an event log has beyond text."""
    return tables | {
        "events": pa.schema([*tables["events"], ("activity", _TEXT), ("time", pa.timestamp("us", "UTC"))]),
        "pairs": pa.schema([*PAIRS, ("wait", _REAL)]),
        "attributes": ATTRIBUTES,
    }


LOG_TABLES = of_logs(TABLES)

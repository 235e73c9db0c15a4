"""Words that one or two groups have are planted in every place that an export draws on, and sought in every byte."""

import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dcse_dist
from dcse_dist.mining.rules.containment import text_keys
from dcse_dist.runtime.store.ids import hash_texts
from tests.trials import CHORES, COURSE, past, trial

SECRET = "zyxq"
OF_ONE, OF_TWO, OF_THREE = [f"{SECRET}a", f"{SECRET}b"], [f"{SECRET}c", f"{SECRET}d"], ["whisk", "knead"]
SPELLING = f"{SECRET}spelling"  # of a verb that many groups have
SECRETS = [*OF_ONE, *OF_TWO]


def everything_in(path):
    """Its bytes, and those that compression hides."""
    if path.is_dir():
        return b"".join(map(everything_in, path.iterdir()))
    content = path.name.encode() + path.read_bytes()
    if path.suffix == ".parquet":
        content += repr(pq.read_table(path).to_pydict()).encode()
    elif path.suffix in (".xlsx", ".npz"):
        with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
            content += b"".join(map(archive.read, archive.namelist()))
    return content


@pytest.fixture(scope="module", params=["many documents", "a few books"])
def planted(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("planted")
    rng, are_books = np.random.default_rng(0), request.param == "a few books"

    def text(number, own):
        """A book is long enough to be counted in parts, and tells its `own` events in each."""
        case, chores, times = [step[0] for step in COURSE], *((70, 4) if are_books else (6, 2))
        episodes = ([*rng.choice(CHORES, chores), *own, *rng.choice(CHORES, chores), *case] for _ in range(times))
        return trial(number, [verb for episode in episodes for verb in episode])

    ordinary = [] if are_books else [trial(number) for number in range(80)]
    own = [text(100 + number, verbs) for number, verbs in enumerate([OF_ONE, OF_TWO, OF_TWO, *[OF_THREE] * 3])]
    misspelt = text(200, ["arrest"] * 30).replace("arrested", SPELLING)
    (root / f"{SECRET}.conllu").write_text("".join([*ordinary, *own, misspelt]), encoding="utf-8")
    verbs = [*CHORES, *(verb for step in COURSE for verb in step), *SECRETS, *OF_THREE]
    rows = zip([*map(past, verbs), SPELLING], rng.normal(size=(len(verbs) + 1, 16)).round(3), strict=True)
    (root / "vectors.txt").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    return dcse_dist.run(root / f"{SECRET}.conllu", root / "run", vectors=root / "vectors.txt", sweeps=2, quiet=True)


def test_the_run_itself_has_the_secrets_where_an_export_would_find_them(planted):
    assert (f"X {OF_TWO[0]}", f"X {OF_TWO[1]}") in {
        (rule["x_event"], rule["y_event"]) for rule in planted.table("rules").to_pylist()
    }
    assert {f"X {OF_TWO[0]}", SPELLING} <= {
        text for event in planted.table("script_events").to_pylist() for text in (event["event"], event["form"])
    }


@pytest.mark.parametrize("name", ["folder", "attested", "rules.csv", "rules.xlsx", "rules.gexf", "rules.graphml"])
def test_no_secret_leaves(planted, tmp_path, name):
    planted.export(tmp_path / name, attested=name == "attested")
    content = everything_in(tmp_path / name)
    assert b"sentence X" in content
    assert SECRET.encode() not in content
    texts = [f"{start}{word}" for secret in SECRETS for word in (secret, past(secret)) for start in ("", "X ")]
    keys = [*hash_texts(texts), *text_keys(pa.chunked_array([texts]), " ")]
    assert not [key for key in keys if key.tobytes() in content]


def test_what_three_groups_have_leaves_with_its_own_links(planted, tmp_path):
    def links(run):
        names = run.table("script_events")["event"].to_pylist()
        return {(names[row["first"]], names[row["second"]], row["support"]) for row in run.table("links").to_pylist()}

    export = planted.export(tmp_path / "export")
    assert {"X whisk", "X knead"} in [{first, second} for first, second, _ in links(export)]
    assert links(export) <= links(planted)
    assert min(support for *_, support in links(export)) >= 3
    assert min(export.table("rules")["support"].to_pylist()) >= 3
    assert export.export(tmp_path / "again").table("subtrees") == export.table("subtrees")


@pytest.mark.parametrize("make", [set, lambda labels: dcse_dist.Tree(labels, [-1, 0])], ids=["sets", "trees"])
def test_a_saved_model_keeps_no_label_of_two_pairs(make, tmp_path):
    x = [[f"seed{number % 4}", f"soil{number % 7}"] for number in range(60)] + [[OF_TWO[0], "soil1"]] * 2
    y = [[f"crop{number % 4}", f"pest{number % 5}"] for number in range(60)] + [[OF_TWO[1], "pest1"]] * 2
    dcse_dist.DCSE(sweeps=2).fit(map(make, x), map(make, y)).save(tmp_path / "saved")
    content = everything_in(tmp_path / "saved")
    assert b"crop1" in content
    assert SECRET.encode() not in content

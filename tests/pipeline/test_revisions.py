"""What a new setting, a new revision or a new release of a model redoes."""

import json
from dataclasses import replace

from dcse_dist.pipeline.stages import pair, parse
from dcse_dist.pipeline.stages.stage import all_stages
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.settings import OPTIONS, STAGES
from tests.corpora import differences
from tests.pipeline.folders import actions, stamps

MODEL = {"name": "stanza-en", "version": "1.15.1", "checksum": "abc"}
RECIPE = Recipe({"parser": 1}, {"parser": "stanza"}, {"parser's model": MODEL}, {"read": "1"})


def test_every_setting_that_changes_a_result_belongs_to_a_stage():
    declared = {name for stage in all_stages() for name in stage.settings}
    known_by_content = {"vectors", "background", "merge"}
    others = {"preset", "until", "skip_unreadable", *known_by_content}
    assert sorted(declared) == sorted(
        n for n, option in OPTIONS.items() if option.group != "compute" and n not in others
    )
    assert [stage.name for stage in all_stages()] == list(STAGES)


def test_unset_settings_and_a_patch_release_change_no_recipe():
    later = replace(
        RECIPE,
        settings={"group_column": None, "parser": "stanza"},
        models={"parser's model": MODEL | {"version": "1.15.2"}},
    )
    assert later.changes(RECIPE) == [] and later.fingerprint == RECIPE.fingerprint


def test_each_ingredient_changes_a_recipe_and_is_named():
    changed = {
        "an upgrade changed the parser (revision 1 to 2)": {"revisions": {"parser": 2}},
        "max_distance changed from None to 3": {"settings": {"parser": "stanza", "max_distance": 3}},
        "the parser's model changed": {"models": {"parser's model": MODEL | {"checksum": "abd"}}},
        "the output of read changed": {"inputs": {"read": "2"}},
    }
    for text, values in changed.items():
        later = replace(RECIPE, **values)
        assert [change.text for change in later.changes(RECIPE)] == [text] and later.fingerprint != RECIPE.fingerprint


def test_a_resume_after_an_upgrade_keeps_no_old_partition(run, corpus, reference, tmp_path, monkeypatch):
    """Even if it has added settings to the stage, and removed one."""
    with monkeypatch.context() as patch:
        patch.setattr(pair, "STAGE", replace(pair.STAGE, revisions={"event rules": 0}, settings=("unit", "seed")))
        run(corpus.folder, "-o", tmp_path, "--until", "pair")
    parses, pairs = stamps(tmp_path, "parses"), stamps(tmp_path, "pairs")
    plan = run(corpus.folder, "-o", tmp_path, "--dry-run")
    assert actions(plan)[:3] == ["keep", "keep", "redo"] and "an upgrade changed the event rules" in plan
    run(corpus.folder, "-o", tmp_path)
    assert stamps(tmp_path, "parses") == parses and not stamps(tmp_path, "pairs").items() & pairs.items()
    assert differences(tmp_path, reference) == []


def test_only_a_change_to_the_parser_parses_again(run, tmp_path, monkeypatch):
    (source := tmp_path / "tale.jsonl").write_text(json.dumps({"text": "The king fell ill. He died."}))
    command = (source, "-o", tmp_path / "run", "--until")
    run(*command, "parse")
    for part, action in (("resolver", "update"), ("parser", "redo")):
        monkeypatch.setitem(parse.STAGE.revisions, part, 100)
        plan = run(*command, "pair", "--dry-run")
        assert actions(plan)[1] == action and "--overwrite" not in plan

"""dcse export."""

from argparse import Namespace

from dcse_dist.results.export.folder import export
from dcse_dist.results.export.rule_file import export_rules, is_rule_file
from dcse_dist.results.export.sharing import FEWEST_GROUPS
from dcse_dist.runtime.store.folder import Folder


def main(arguments: Namespace) -> None:
    folder, target = Folder.at(arguments.run), Folder.at(arguments.output)
    if is_rule_file(target):
        content = f"{export_rules(folder, target, arguments.overwrite):,} attested rules"
    else:
        content = f"The model and {export(folder, target, arguments.attested):,} rules"
    print(f"{content}, each from {FEWEST_GROUPS} or more groups of documents, are in {target.location}")

"""dcse export."""

from argparse import Namespace

from dcse_dist.results.export import MIN_DOCUMENTS, export, export_rules, is_file_of_rules
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder


def main(arguments: Namespace) -> None:
    folder, target = Folder.at(arguments.run), Folder.at(arguments.output)
    if is_file_of_rules(target):
        print(f"{export_rules(folder, target, arguments.overwrite):,} attested rules are in {target.location}")
        return
    rules = export(folder, target, Progress().log, arguments.attested)
    print(f"The model and {rules:,} rules, each from {MIN_DOCUMENTS} or more documents, are in {target.location}")

"""dcse export."""

from argparse import Namespace

from dcse_dist.knowledge.export import MIN_DOCUMENTS, export
from dcse_dist.runtime.folder import Folder
from dcse_dist.runtime.progress import Progress


def main(arguments: Namespace) -> None:
    target = Folder.at(arguments.output)
    rules = export(Folder.at(arguments.run), target, Progress().log)
    print(f"The model and {rules:,} rules, each from {MIN_DOCUMENTS} or more documents, are in {target.location}")

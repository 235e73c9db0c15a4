"""The attested rules as one table or graph."""

from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.results.export.sharing import Sharing
from dcse_dist.results.files.destination import Encoders, file_writer, suffix_of
from dcse_dist.results.files.graphs import GRAPHS
from dcse_dist.results.files.provenance import provenance
from dcse_dist.results.files.sheets import SHEETS
from dcse_dist.results.reading import finished_record
from dcse_dist.runtime.store.folder import Folder

_ENCODERS: Encoders = {".csv": SHEETS[".csv"], ".xlsx": SHEETS[".xlsx"], **GRAPHS}


def is_rule_file(target: Folder) -> bool:
    return suffix_of(target) in _ENCODERS


def export_rules(folder: Folder, target: Folder, overwrite: bool) -> int:
    """Returns their number."""
    finished_record(folder, "report")
    write = file_writer(target, _ENCODERS, overwrite, folder, provenance(folder, "dcse export", is_shared=True))
    write(rules := Sharing(folder).rules(strongest_rules(folder)))
    return len(rules)

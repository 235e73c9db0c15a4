"""Whether DCSE keeps the atoms at which a reaction happens. It sees the graphs alone, and never the atom mapping.

python -m benchmarks.quality.reactions DATA_FOLDER [--seed N] [--reactions N]
"""

import argparse
import csv
import lzma
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rdkit import Chem

import dcse_dist

MOST_ATOMS = 63


class Side(NamedTuple):
    graph: dcse_dist.Graph
    centre: set[int]  # the places of the atoms that are at or beside a changed bond


def sides_of(reaction: str, rng: np.random.Generator) -> list[Side] | None:
    """A bond is changed if it is made, broken or of another order. One inside a group that leaves is not."""
    molecules = [Chem.MolFromSmiles(smiles) for smiles in reaction.split(">")[::2]]
    if any(molecule.GetNumAtoms() > MOST_ATOMS for molecule in molecules):
        return None
    # The file's order of atoms could tell the centre.
    molecules = [Chem.RenumberAtoms(one, rng.permutation(one.GetNumAtoms()).tolist()) for one in molecules]
    before, after = ({_mapped(bond): bond.GetBondType() for bond in one.GetBonds()} for one in molecules)
    staying = {atom.GetAtomMapNum() for atom in molecules[1].GetAtoms()}
    changed = {ends for ends in before.keys() | after.keys() if before.get(ends) != after.get(ends) and ends & staying}
    sides = []
    for molecule in molecules:
        edges = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]
        at = {atom.GetIdx() for atom in molecule.GetAtoms() if atom.GetAtomMapNum() in set().union(*changed) - {0}}
        centre = at | {end for edge in edges if at.intersection(edge) for end in edge}
        sides.append(Side(dcse_dist.Graph([_label(atom) for atom in molecule.GetAtoms()], edges), centre))
    return sides


def _mapped(bond: Chem.Bond) -> frozenset[int]:
    return frozenset((bond.GetBeginAtom().GetAtomMapNum(), bond.GetEndAtom().GetAtomMapNum()))


def _label(atom: Chem.Atom) -> str:
    """The element, in lower case if it is aromatic, with its hydrogens and its number of neighbours."""
    symbol = atom.GetSymbol().lower() if atom.GetIsAromatic() else atom.GetSymbol()
    return f"{symbol}H{atom.GetTotalNumHs()}D{atom.GetDegree()}"


def differing(graph: dcse_dist.Graph, other: dcse_dist.Graph) -> list[int]:
    """The atoms of which the other side has fewer with the same label and neighbours. This takes no learning."""

    def surroundings(own: dcse_dist.Graph) -> list[str]:
        near = ([own.labels[sum(edge) - atom] for edge in own.edges if atom in edge] for atom in range(len(own.labels)))
        return [f"{label} {sorted(map(str, some))}" for label, some in zip(own.labels, near, strict=True)]

    mine, theirs = surroundings(graph), surroundings(other)
    return [atom for atom, kind in enumerate(mine) if mine.count(kind) > theirs.count(kind)]


def random_part(graph: dcse_dist.Graph, size: int, starts: Sequence[int], rng: np.random.Generator) -> set[int]:
    """Grown from one of the `starts`, by a random neighbour at a time. It is smaller only if its molecule is."""
    part = {int(rng.choice(starts or range(len(graph.labels))))}
    while len(part) < size and (near := {end for edge in graph.edges if part & set(edge) for end in edge} - part):
        part.add(int(rng.choice(sorted(near))))
    return part


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--seed", type=int, default=1, help="of the patents that are held out")
    parser.add_argument("--reactions", type=int, help="use only so many")
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    with lzma.open(arguments.data / "reactions/uspto.csv.xz", "rt") as file:
        rows = list(csv.DictReader(file))[: arguments.reactions]
    held_out = {patent for patent in sorted({row["id"] for row in rows}) if rng.random() < 0.2}
    usable = [(row["id"] in held_out, sides) for row in rows if (sides := sides_of(row["rxn_smiles"], rng))]
    training, test = ([sides for is_test, sides in usable if is_test == wanted] for wanted in (False, True))
    model = dcse_dist.DCSE().fit(*([sides[side].graph for sides in training] for side in (0, 1)))
    found = model.extract(*([sides[side].graph for sides in test] for side in (0, 1)))
    print(f"{len(training):,} reactions to train on and {len(test):,} to test, of {len(rows):,}\n")
    print("| side | atoms kept | at or beside a changed bond | a random part | one from a differing atom |")
    print("|---" * 5 + "|")
    for side, (name, column) in enumerate((("reactants", "x_places"), ("product", "y_places"))):
        kept = [(sides[side], set(part)) for sides, part in zip(test, found[column].to_pylist(), strict=True)]
        drawn = [(own, random_part(own.graph, len(part), [], rng)) for own, part in kept for _ in range(5)]
        starts = [differing(sides[side].graph, sides[1 - side].graph) for sides in test]
        guided = [
            (own, random_part(own.graph, len(part), some, rng)) for (own, part), some in zip(kept, starts, strict=True)
        ]
        shares = (
            np.mean([atom in own.centre for own, part in parts for atom in part]) for parts in (kept, drawn, guided)
        )
        print(
            f"| {name} | {np.mean([len(part) for _, part in kept]):.1f} | "
            + "{:.1%} | {:.1%} | {:.1%} |".format(*shares)
        )


if __name__ == "__main__":
    main()

"""Small event logs for the tests."""

import csv
from datetime import datetime, timedelta

import numpy as np

import dcse_dist

START = datetime(2024, 1, 20, 8)


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def paired(path, **settings):
    """The run of a log, as far as its pairs."""
    return dcse_dist.run(path, path.with_name(f"{path.name}-run"), items="log", until="pair", quiet=True, **settings)


def clinic(cases, seed=0):
    """A high CRP leads to admission, two hours later. The ward and the nurse tell nothing."""
    rng, rows = np.random.default_rng(seed), []
    for case in range(cases):
        crp, ward = int(rng.integers(300)), rng.choice(["north", "south"])
        admitted = rng.random() < (0.9 if crp >= 200 else 0.1)
        ending = ["Admission", "Treatment", "Discharge"] if admitted else ["Advice", "Go home"]
        steps = [(0, "Check in"), (1, "Triage"), (2, "CRP"), (2, "X-ray"), *zip(range(4, 7), ending, strict=False)]
        for hour, activity in steps:
            time = START + timedelta(days=case, hours=hour)
            own = {"CRP": crp if activity == "CRP" else "", "ward": ward, "nurse": rng.choice(["Ann", "Bo", "Cy"])}
            rows.append({"case": f"p{case}", "activity": activity, "timestamp": str(time)} | own)
    return rows

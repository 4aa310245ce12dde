"""Synthetic sheets for tests. None of these rows is a real specimen."""

import numpy as np
import pandas as pd

HEADER = "source,label,D (mm),t (mm),L (mm),fy (MPa),fc (MPa),Nu (kN)"
ROWS = (
    "Synthetic 2001,A1,114.3,3.6,400,350,40.5,1114",
    "Synthetic 2001,A2,168.3,4.5,1500,355,52,1950.5",
    "Synthetic 2001,A3,219.1,5,650,300,30,2600",
)


def sheet(path, *rows, header=HEADER):
    path.write_text("\n".join([header, *(rows or ROWS)]) + "\n", "utf-8")
    return path


def many_columns(count, seed=0):
    """Circular stubs with loads near their squash loads, twenty to a source."""
    rng = np.random.default_rng(seed)
    diameter = rng.uniform(100, 500, count).round(1)
    thickness = (diameter / rng.uniform(25, 80, count)).round(2)
    fy, fc = rng.uniform(235, 500, count).round(), rng.uniform(25, 90, count).round(1)
    core = np.pi / 4 * (diameter - 2 * thickness) ** 2
    squash = (core * fc + (np.pi / 4 * diameter**2 - core) * fy) / 1e3
    return pd.DataFrame(
        {
            "source": [f"Synthetic{seed}x{n // 20} 2001" for n in range(count)],
            "label": [f"S{n % 20}" for n in range(count)],
            "diameter_mm": diameter,
            "thickness_mm": thickness,
            "length_mm": (3 * diameter).round(),
            "fy_mpa": fy,
            "fc_mpa": fc,
            "load_kn": (squash * rng.uniform(1.0, 1.3, count)).round(1),
        }
    )


POOL = many_columns(18, seed=3).assign(source=np.repeat(["Ash 2001", "Birch 2002", "Elm 2003"], 6))


def random_file(rng, path, pool=POOL):
    """Some rows of the pool, retyped with errors."""
    rows = pool.iloc[np.sort(rng.choice(len(pool), rng.integers(3, 13)))].copy()
    for name, factor in (("fy_mpa", 1.2), ("length_mm", 1.05), ("load_kn", 1.001), ("fc_mpa", 0.8)):
        rows[name] = rows[name].mask(rng.random(len(rows)) < 0.15, (rows[name] * factor).round(1))
    if rng.random() < 0.25:
        rows["source"] = "Review 2010"
    dropped = [name for name in ("source", "label") if rng.random() < 0.35]
    rows.drop(columns=dropped).to_csv(path, index=False)
    return path

"""`Matcher` on held-out rows: its speed in CPU time, and how far it agrees with a full `link`."""

import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pyarrow as pa

import mfdmatch
from benchmarks import folders, markdown
from mfdmatch.tables import read_table

_TIMED_ALONE = 200


def _share_right(placed: np.ndarray, clusters: np.ndarray, groups: np.ndarray, own: np.ndarray) -> float:
    """Of the new rows, those placed in a cluster that is mostly of their `own` group, or rightly in none.

    `clusters` and `groups` are of the known rows.
    """
    mostly = (
        pd.DataFrame({"cluster": clusters, "group": groups}).value_counts().reset_index().drop_duplicates("cluster")
    )
    found = mostly.set_index("cluster")["group"].reindex(placed).to_numpy()
    return float(np.where(np.isnan(found), ~np.isin(own, groups), found == own).mean())


def _measure(folder: folders.Folder, held_out: int, rules: Path | None) -> list[str]:
    tables = [read_table(path).text for path in folder.files]
    ids = np.concatenate([table["id"].to_numpy() for table in tables])
    entities, full = folder.truth()[ids].to_numpy(), np.asarray(mfdmatch.link(*tables, rules=rules).cluster_ids)
    last, offset = tables[-1], len(ids) - len(tables[-1])
    chosen = np.zeros(len(last), bool)
    chosen[np.random.default_rng(0).choice(len(last), min(held_out, len(last) // 10), replace=False)] = True
    new, held = last.filter(pa.array(chosen)), offset + np.flatnonzero(chosen)
    known = np.arange(offset) if offset else np.flatnonzero(~chosen)
    fitted = mfdmatch.link(*tables[:-1], last.filter(pa.array(~chosen)), rules=rules)

    started = time.process_time()
    matcher = mfdmatch.Matcher(fitted.to_arrow(), fitted)
    built = time.process_time() - started
    matcher.match(new)  # loads the kernels
    started = time.process_time()
    found = matcher.match(new)
    together, alone = (time.process_time() - started) / len(new), []
    for row in new.slice(0, _TIMED_ALONE).to_pylist():
        started = time.process_time()
        matcher.match(row)
        alone.append(time.process_time() - started)

    placed, clusters = found["cluster_id"].to_numpy(), np.asarray(fitted.cluster_ids)[: len(known)]
    shares = [
        _share_right(placed, clusters, full[known], full[held]),
        _share_right(placed, clusters, entities[known], entities[held]),
        _share_right(full[held], full[known], entities[known], entities[held]),
    ]
    times = [f"{1000 * seconds:.2f}" for seconds in (np.median(alone), np.quantile(alone, 0.95), together)]
    return [f"{len(known):,}", f"{built:.1f}", *times, *(f"{share:.1%}" for share in shares)]


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--held-out", default=2000, show_default=True, help="New rows, and at most a tenth of a file.")
@click.option("--rules", is_flag=True, help="Use the project's rules where there are any.")
def main(data_folder: Path, names: tuple[str, ...], held_out: int, rules: bool) -> None:
    """Hold rows out of each dataset in DATA_FOLDER, or only NAMES, and match them against the rest."""
    timings = ("build, s", "one row, ms", "its 95th percentile", "in a batch, ms a row")
    markdown.header("dataset", "known rows", *timings, "as `link`", "right", "`link` right")
    for folder in folders.find(data_folder, names):
        markdown.row(folder.name, *_measure(folder, held_out, folder.rules if rules else None))


if __name__ == "__main__":
    main()

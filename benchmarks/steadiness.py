"""How much the clusters change when one row is dropped, and when the columns or the rows are reordered."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

import mfdmatch
from benchmarks import folders, markdown


def changed_share(before: np.ndarray, after: np.ndarray) -> float:
    """The share of the earlier clusters that are not among the later ones."""
    both = pd.DataFrame({"before": before, "after": after})
    sizes = [both.groupby(keys)["before"].transform("size") for keys in (["before"], ["after"], ["before", "after"])]
    return both["before"][(sizes[0] != sizes[2]) | (sizes[1] != sizes[2])].nunique() / both["before"].nunique()


@click.command()
@click.argument("root", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--drops", default=2, show_default=True, help="How many rows are dropped, each by itself.")
def main(root: Path, names: tuple[str, ...], drops: int) -> None:
    """Link each dataset in ROOT, or only NAMES, several times."""
    markdown.header("dataset", "one row dropped, at worst", "columns reversed, rows shuffled")
    for folder in folders.find(root, names):
        tables, rng = folder.load().tables, np.random.default_rng(0)
        before, shares = mfdmatch.link(*tables).cluster_ids, []
        for row in rng.choice(len(tables[0]), drops, replace=False):
            after = mfdmatch.link(tables[0].drop(index=row), *tables[1:]).cluster_ids
            others = np.delete(before, row) != before[row]
            shares.append(changed_share(np.delete(before, row)[others], after[others]))
        order = rng.permutation(len(tables[0]))
        after = mfdmatch.link(tables[0].iloc[order, ::-1], *(table.iloc[:, ::-1] for table in tables[1:])).cluster_ids
        reordered = changed_share(np.append(before[order], before[len(order) :]), after)
        markdown.row(folder.name, f"{max(shares):.2%}", f"{reordered:.2%}")


if __name__ == "__main__":
    main()

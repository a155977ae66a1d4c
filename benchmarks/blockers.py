"""Each blocker's share of the true pairs, and the pairs that it asks to have compared for each row."""

import math
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import folders, markdown
from datasets.layout import Dataset
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.pipeline.candidates import choose_blockers, find_candidates
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.fit import fit
from mfdmatch.pipeline.job import Job, Labels, Rows, prepare
from mfdmatch.rules.parse import parse_rules
from mfdmatch.tables import read_table

BLOCKERS = ("auto", "neighbours", "kmeans")
MOST_PUBLISHED_ROWS = 100_000  # past this, its dense centroids take gigabytes
_CHUNK = 1_000_000


def corpus_of(folder: folders.Folder, rules: str = "") -> Corpus:
    tables = [read_table(path) for path in folder.files]
    return Corpus(prepare(Rows(tables, ["id"] * len(tables)), parse_rules(rules), Labels.none()))


def true_pairs_among(job: Job, data: Dataset, pairs: np.ndarray) -> int:
    """True pairs of rows that these pairs of records cover. Identical rows are one record, and need no pair."""
    rows = sparse.csr_array((np.ones(len(data.entity), np.int64), (job.record_of_row, data.entity)))
    chunks = np.array_split(pairs, len(pairs) // _CHUNK + 1)
    between = sum(int((rows[chunk[:, 0]] * rows[chunk[:, 1]]).sum()) for chunk in chunks)
    return between + pairwise(job.record_of_row, data.entity, data.side).correct_pairs


def published_blocks(data: Dataset) -> np.ndarray:
    """The paper's blocker: tf-idf of each row's words, k-means, one block a row. It gives no k; this is √n."""
    documents = pd.concat([table.iloc[:, 0].str.cat(table.iloc[:, 1:], sep=" ") for table in data.tables])
    vectors = TfidfVectorizer(token_pattern=r"\w+", dtype=np.float32).fit_transform(documents)
    return KMeans(math.isqrt(len(documents)), n_init=1, random_state=0).fit_predict(vectors)


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
def main(data_folder: Path, names: tuple[str, ...]) -> None:
    """Block each dataset in DATA_FOLDER, or only NAMES, with no rules. A cell is recall (pairs per row)."""
    found = folders.find(data_folder, names)
    markdown.header("dataset", "rows", *BLOCKERS, "as published")
    for folder in found:
        data, corpus = folder.load(), corpus_of(folder)
        rows, true_pairs = len(data.entity), pairwise(data.entity, data.entity, data.side).true_pairs
        model, counts = fit(corpus), []
        for blocker in BLOCKERS:
            pairs = find_candidates(corpus, choose_blockers(blocker, model, corpus.job.records.size))
            counts.append((true_pairs_among(corpus.job, data, pairs), len(pairs)))
        if rows <= MOST_PUBLISHED_ROWS:
            quality = pairwise(published_blocks(data), data.entity, data.side)
            counts.append((quality.correct_pairs, quality.found_pairs))
        cells = [f"{kept / true_pairs if true_pairs else 1:.3f} ({pairs / rows:.1f})" for kept, pairs in counts]
        markdown.row(folder.name, f"{rows:,}", *cells, *["not run"] * (rows > MOST_PUBLISHED_ROWS))


if __name__ == "__main__":
    main()

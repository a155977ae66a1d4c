"""A map of one column's values, drawn from clusters of duplicate rows."""

from functools import partial
from typing import Any

import numpy as np

from mfdmatch._native import Array
from mfdmatch.categories.categorymap import CategoryMap
from mfdmatch.categories.dedupe import as_list, count_values
from mfdmatch.categories.entities import Entities
from mfdmatch.categories.witnesses import Rows, SharedKeys
from mfdmatch.errors import MfdmatchError


def map_from_clusters(values: Any, cluster_ids: Any) -> CategoryMap:
    """Merge the values that clusters show to be variants, given each row's value and cluster.

    Sharing a cluster is not enough, since people move and rows hold mistakes. A value must meet the same commoner
    value about as often as two spellings of one thing would, and either look like it or meet it in three clusters.
    """
    values, cluster_ids = as_list(values, "values"), as_list(cluster_ids, "cluster_ids")
    if len(values) != len(cluster_ids):
        raise MfdmatchError(f"there are {len(values)} values and {len(cluster_ids)} cluster ids; give one for each row")
    from pandas import factorize

    codes, distinct = factorize(np.array([value if isinstance(value, str) else "" for value in values], object))
    keys, ids = factorize(np.fromiter(cluster_ids, object, len(values)))
    return Entities(count_values(values), (), [cluster_witness(distinct, codes, ids.tolist(), keys)], ()).map


def cluster_witness(values: Any, codes: Array, ids: list[Any], keys: Array) -> partial[SharedKeys]:
    """Each row has a code into `values` and a key into `ids`. Rows with no cluster id are not one cluster."""
    keys = np.where(keys == ids.index(""), -1, keys) if "" in ids else keys
    return partial(SharedKeys, rows=Rows(values, codes, keys), reason="same clusters")

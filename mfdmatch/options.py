"""The choices that `link` offers. Kept apart so that `--help` can list them without loading the pipeline."""

METHODS = ("auto", "wfed", "wfb", "whirl", "serf")
BLOCKERS = ("auto", "kmeans", "neighbours")
CARDINALITIES = ("auto", "1:1", "n:1", "1:n", "n:m")
OUTPUT_COLUMNS = ("source_file", "cluster_id", "match_score")

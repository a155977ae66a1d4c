"""From lifts over folds to a plain answer."""

import numpy as np
import pandas as pd
from scipy.stats import t

TOLERANCE = 1.0  # points; the paper calls smaller changes comparable


def margin(lifts: pd.Series) -> float:
    """Half the 95% interval of the mean lift, widened because folds share training rows (Nadeau and Bengio)."""
    folds = len(lifts)
    return float(t.ppf(0.975, folds - 1) * lifts.std() * np.sqrt(1 / folds + 1 / (folds - 1)))


def effect(lifts: pd.Series) -> str:
    """`gain` or `loss` when past both the tolerance and the noise; `unclear` when past only the tolerance."""
    lift = lifts.mean()
    if abs(lift) <= TOLERANCE:
        return "none"
    if abs(lift) <= margin(lifts):
        return "unclear"
    return "gain" if lift > 0 else "loss"


def _listing(rows: pd.DataFrame, lift: str = "lift") -> str:
    rows = rows.sort_values(lift, ascending=False, key=abs)
    return ", ".join(f"{row['model']} with {row['encoding']} ({row[lift]:+.1f})" for _, row in rows.iterrows())


def _changes(verb: str, in_accuracy: pd.DataFrame, in_f1: pd.DataFrame) -> str:
    scores = (("accuracy", in_accuracy, "lift"), ("macro F1", in_f1, "f1_lift"))
    return ", and ".join(f"{score} {verb} for {_listing(rows, lift)}" for score, rows, lift in scores if len(rows))


def verdict(summary: pd.DataFrame, merges: bool, sampled: bool) -> str:
    if not merges:
        return "Not worth deduplicating: the map merges no values of this column."
    gains, losses, unclear = (summary[summary["effect"] == name] for name in ("gain", "loss", "unclear"))
    f1_gains, f1_losses = (summary[summary["f1_effect"] == name] for name in ("gain", "loss"))
    rises, falls = _changes("rises", gains, f1_gains), _changes("falls", losses, f1_losses)
    if rises and falls:
        is_split = (len(gains) and len(losses)) or (len(f1_gains) and len(f1_losses))
        said = f"It depends on {'the model' if is_split else 'how much small classes matter'}: {rises}; but {falls}."
    elif len(gains):
        said = f"Worth deduplicating: {_changes('rises', gains, f1_gains.drop(gains.index, errors='ignore'))}."
        said += " The rest show no clear change." if len(gains.index.union(f1_gains.index)) < len(summary) else ""
    elif falls:
        said = f"Do not use this map: {falls}. It may merge values that differ."
    elif rises:
        said = f"Worth deduplicating if small classes matter: accuracy shows no clear change, but {rises}."
    elif (unclear["lift"] > 0).any():
        said = f"No clear gain: the changes for {_listing(unclear)} are within the noise between folds."
    else:
        said = f"Not worth deduplicating for these models: none gains more than {TOLERANCE:g} point of accuracy, "
        said += "and macro F1 shows no clear change."
        if summary["relevancy_deduped"].max() <= TOLERANCE:
            said += " They are about as accurate without the column."
    if len(gains) and sampled:
        said += " This is for a sample; with all the rows, expect a smaller lift."
    best_raw = summary.loc[summary["accuracy_raw"].idxmax()]
    if len(gains) and best_raw["accuracy_raw"] + TOLERANCE >= summary["accuracy_deduped"].max():
        said += f" If you can choose the model, {best_raw['model']} with {best_raw['encoding']} is as accurate on the"
        said += f" raw column ({best_raw['accuracy_raw']:.1f}%) as any is after deduplicating."
    return said

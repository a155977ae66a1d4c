import pandas as pd
import pytest

from mfdmatch.ml.verdict import effect, verdict


@pytest.mark.parametrize(
    ("lifts", "expected"),
    [
        ([4, 5, 6, 5, 4], "gain"),
        ([-4, -5, -6, -5, -4], "loss"),
        ([9, -4, 6, -2, 3], "unclear"),
        ([0.5] * 5, "none"),
    ],
)
def test_an_effect_must_pass_the_tolerance_and_the_noise(lifts, expected):
    assert effect(pd.Series(lifts)) == expected


def summary(*effects, f1_effect="none", relevancy=5):
    lifts = [{"gain": 4, "loss": -4, "unclear": 2, "none": 0}[name] for name in effects]
    return pd.DataFrame(
        {
            "model": ["lr", "rf"],
            "encoding": "one-hot",
            "effect": effects,
            "lift": lifts,
            "accuracy_raw": [60, 70],
            "accuracy_deduped": [60 + lifts[0], 70 + lifts[1]],
            "f1_effect": f1_effect,
            "f1_lift": -3 if f1_effect == "loss" else 3,
            "relevancy_deduped": relevancy,
        }
    )


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        (summary("none", "gain"), "Worth deduplicating: accuracy rises for rf with one-hot (+4.0). The rest"),
        (summary("gain", "none"), "rf with one-hot is as accurate on the raw column (70.0%)"),
        (summary("gain", "gain"), "expect a smaller lift"),
        (summary("gain", "loss"), "It depends on the model"),
        (summary("none", "loss"), "Do not use this map"),
        (summary("unclear", "none"), "No clear gain"),
        (summary("none", "none", f1_effect="gain"), "if small classes matter"),
        (summary("none", "none", f1_effect="loss"), "Do not use this map: macro F1 falls for lr with one-hot (-3.0)"),
        (summary("gain", "gain", f1_effect="loss"), "It depends on how much small classes matter: accuracy rises"),
        (summary("loss", "none", f1_effect="gain"), "It depends on how much small classes matter: macro F1 rises"),
        (summary("gain", "none", f1_effect="gain"), "(+4.0), and macro F1 rises for rf with one-hot (+3.0)."),
        (summary("none", "none", relevancy=0), "about as accurate without the column"),
    ],
)
def test_the_verdict_follows_the_effects(figures, words):
    assert words in verdict(figures, merges=True, sampled=True)

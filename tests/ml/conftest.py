import numpy as np
import pandas as pd
import pytest
from faker.providers.lorem.en_US import Provider as Words

NAMES = [word for word in Words.word_list if len(word) >= 8][::3][:40]


@pytest.fixture
def shops():
    """The brand decides the tier, and is typed in so many ways that most spellings occur once or twice."""
    rng = np.random.default_rng(0)
    brand = rng.integers(len(NAMES), size=300)
    cases = (str.lower, str.upper, str.title)
    typed = [cases[rng.integers(3)](NAMES[code]) + " " * rng.integers(4) for code in brand]
    return pd.DataFrame(
        {
            "brand": typed,
            "colour": rng.choice(["red", "green", "blue"], len(brand)),
            "tier": np.array(["low", "mid", "top"])[brand % 3],
        }
    )


@pytest.fixture
def true_map(shops):
    return {value: value.strip().lower() for value in shops["brand"]}

"""What invented tables are about."""

from datasets.invented.themes import addresses, events, firms, general, goods, measurements, people, spellings, works

TIDY = people.TIDY | firms.TIDY | addresses.TIDY | works.TIDY | goods.TIDY | events.TIDY
TEMPTING = measurements.THEMES  # meant for duplicates=False
PLANNED = (
    TIDY | TEMPTING | people.THEMES | firms.THEMES | works.THEMES | goods.THEMES | events.THEMES
    | spellings.THEMES
)  # fmt: skip
THEMES = (*general.THEMES, *PLANNED)

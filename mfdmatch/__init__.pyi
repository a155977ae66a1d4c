# What type checkers see in place of the lazy imports of __init__.py.
from mfdmatch.api import link as link
from mfdmatch.categories import CategoryMap as CategoryMap
from mfdmatch.categories import dedupe_categories as dedupe_categories
from mfdmatch.categories.estimator import CategoryDeduplicator as CategoryDeduplicator
from mfdmatch.errors import MfdmatchError as MfdmatchError
from mfdmatch.evaluation.api import evaluate as evaluate
from mfdmatch.joining import join as join
from mfdmatch.lookup.matcher import Matcher as Matcher
from mfdmatch.ml.impact import impact as impact
from mfdmatch.ml.simulation import simulate as simulate
from mfdmatch.result import Result as Result
from mfdmatch.rules.checking.suggestion import suggest as suggest
from mfdmatch.rules.checking.verify import check as check
from mfdmatch.tables import ReadOptions as ReadOptions

__version__: str

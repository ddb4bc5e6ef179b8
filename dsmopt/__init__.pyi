"""The public names. Editors and type checkers read this file, and `__init__.py` loads each name on first use."""

from .api.building import build as build
from .api.changes import changes as changes
from .api.comparing import compare as compare
from .api.cross_validation import cross_validate as cross_validate
from .api.direct import similarity as similarity
from .api.direct import weigh as weigh
from .api.estimator import WordSimilarity as WordSimilarity
from .api.evaluation import evaluate as evaluate
from .api.exporting import export as export
from .api.listing import catalogue as catalogue
from .api.models import load_model as load_model
from .api.models import load_models as load_models
from .api.neighbourhoods import neighbours as neighbours
from .api.pair_tables import add_similarities as add_similarities
from .api.reporting import write_report as write_report
from .api.resampling import resample as resample
from .api.running import run as run
from .api.runs import dashboard as dashboard
from .api.runs import delete as delete
from .api.runs import status as status
from .api.splitting import split as split
from .api.text_vectors import TextVectors as TextVectors
from .api.transferring import transfer as transfer
from .data.benchmarks.benchmark import Benchmark as Benchmark
from .data.benchmarks.loading import load_benchmark as load_benchmark
from .data.corpora import count as count
from .data.counts.file import save_counts as save_counts
from .data.counts.source import Counts as Counts
from .data.sources.loading import load as load
from .data.vectors.source import Vectors as Vectors
from .engine.model import Model as Model
from .errors import DsmoptError as DsmoptError
from .errors import DsmoptWarning as DsmoptWarning
from .model.explanation import explain as explain
from .model.formulas.similarity import register_measure as register_measure
from .model.formulas.weighting import register_scheme as register_scheme
from .runs.result import Result as Result
from .search.dimensions import suggest as suggest
from .store.runs import results as results
from .study.checking import check as check
from .study.starter import init as init

__version__: str

from .base.errors import BurstlmError as BurstlmError
from .burstiness.study import Study as Study
from .burstiness.study import adaptation as adaptation
from .burstiness.study import compare_corpora as compare_corpora
from .burstiness.table import Table as Table
from .evaluate.comparison import compare as compare
from .evaluate.crossvalidation import cross_validate as cross_validate
from .evaluate.domains import compare_domains as compare_domains
from .evaluate.keystrokes import keystrokes as keystrokes
from .evaluate.keystrokes_rules import Conventions as Conventions
from .filtering.shards import filter_documents as filter_documents
from .model import Model as Model
from .model import load as load
from .ngram.smoothing.settings import Smoothing as Smoothing
from .predict.language import Language as Language
from .predict.predictor import Predictor as Predictor
from .predict.profile import Profile as Profile
from .predict.suggestions import Suggestion as Suggestion
from .report.page import write_report as write_report
from .text.reading import Reading as Reading
from .text.tokenizer import Tokenizer as Tokenizer
from .toolkit import compact as compact
from .toolkit import compare_smoothers as compare_smoothers
from .toolkit import mix as mix
from .toolkit import prune as prune
from .training import train as train

__version__: str

from .base.errors import BurstlmError as BurstlmError
from .model import Model as Model
from .model import load as load
from .text.reading import Reading as Reading
from .text.tokenizer import Tokenizer as Tokenizer
from .training import train as train

__version__: str

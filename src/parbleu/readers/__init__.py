"""Files to chunks of segments.

Each format's module is imported when a file of that format is opened, so plain text starts fast.
"""

from parbleu.readers.cells import Cells, as_list
from parbleu.readers.corpus import Corpus, open_corpus

__all__ = ["Cells", "Corpus", "as_list", "open_corpus"]

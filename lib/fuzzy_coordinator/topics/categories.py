"""Names the kind of thing that some words are about, with a pretrained sentence encoder."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from fuzzy_core.arrays import Floats
from fuzzy_core.installation import explain_missing
from fuzzy_core.machine import usable_cores
from fuzzy_core.queries import Category

# An ONNX export of sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0).
MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILES = ("onnx/model.onnx", "tokenizer.json")
UNSURE = "unsure"

_DESCRIPTIONS = {
    "location": (
        "a village, town or city in a district of a country",
        "a river, lake, mountain, island or other natural place",
        "a historic building, house, church, museum or hotel located in a city",
        "a country or region, its capital, population and geography",
    ),
    "food": (
        "a dish or food, its ingredients, recipe and how it is cooked",
        "a fruit, vegetable, cheese, bread or sweet that people eat",
        "a drink, its taste and how it is brewed and served",
    ),
    "person": (
        "a person, born in a year, their life and career",
        "a politician who was elected and served in office",
        "a professional athlete or player who played for a team",
        "born in January, an American author, novelist or poet, who lived and died",
        "born in March, a singer-songwriter, guitarist or producer, and member of a band",
        "born in June, an actress, actor or comedian, best known for roles",
        "a former member of parliament, senator, governor or minister",
        "a footballer, cricketer or baseball player, born, who plays for a club",
        "a singer, musician, painter, actor or writer, born and known for their work",
    ),
    "technology": (
        "computer software, a programming language, database or operating system",
        "an electronic device, hardware, machine or invention and how it works",
        "a digital technology, computing system, sensor or application",
        "a network protocol or technical standard for data",
    ),
    "film or TV": (
        "a film directed by a director and starring actors",
        "a television series with seasons and episodes",
    ),
    "book": (
        "a novel or book written by an author and published",
        "a journal, magazine or newspaper that is published",
        "a collection of stories, poems or comics",
    ),
    "animal": (
        "a species of animal in a genus and family",
        "a bird, fish, insect, moth, snail or mammal and its habitat",
        "a wild or domestic animal, its fur, tail, prey and young",
    ),
    "music": (
        "a studio album by a band, released on a record label",
        "a song or piece of music, its melody, genre and instruments",
    ),
}
DEFAULT_CATEGORIES = [Category(name, each) for name, own in _DESCRIPTIONS.items() for each in own]

WORDS_READ, _MOST_TOKENS = 40, 128
# The softmax temperature that turns similarity into confidence, and the least similarity and
# confidence for which a category is named.
_TEMPERATURE, _LEAST_LIKENESS, _LEAST_CONFIDENCE = 0.04, 0.1, 0.35
_loading = threading.Lock()


class NoModelError(Exception):
    """Raised when the category model is unavailable. The message says how to install it."""


def categorize(words: Sequence[str], categories: Sequence[Category] = ()) -> tuple[str, float]:
    """Return the category that best fits `words` (commonest first), and the confidence in it."""
    with _loading:
        encoder = _encoder()
    own = (
        encoder.embed([each.description for each in categories]) if categories else encoder.defaults
    )
    likeness = own @ encoder.embed([" ".join(words[:WORDS_READ])])[0]
    best: dict[str, float] = {}
    for (name, _), value in zip(categories or DEFAULT_CATEGORIES, likeness.tolist(), strict=True):
        best[name] = max(value, best.get(name, -1))
    name = max(best, key=best.__getitem__)
    confidence = float(
        1 / np.exp((np.array(list(best.values())) - best[name]) / _TEMPERATURE).sum()
    )
    sure = best[name] >= _LEAST_LIKENESS and confidence >= _LEAST_CONFIDENCE
    return name if sure else UNSURE, confidence


def download_model(folder: str | None = None) -> Path:
    """Download the model into `folder` or Hugging Face's cache, and return its folder.

    Files that are already there are not fetched again.
    """
    from huggingface_hub import hf_hub_download

    paths = [
        hf_hub_download(MODEL, name, revision=REVISION, local_dir=folder) for name in MODEL_FILES
    ]
    return Path(paths[-1]).parent


class _Encoder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(folder / MODEL_FILES[1]))
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(usable_cores(), 4)
        # Idle threads use no CPU.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(folder / MODEL_FILES[0], options)
        self.defaults = self.embed([each.description for each in DEFAULT_CATEGORIES])

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text: the normalised mean of its tokens' vectors."""
        sums = np.array([self._encode(text).sum(axis=0) for text in texts])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))

    def _encode(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return np.asarray(self._session.run(None, inputs)[0][0])


@cache
def _encoder() -> _Encoder:
    try:
        import onnxruntime  # noqa: F401 - without it, the model is not worth downloading

        return _Encoder(Path(os.environ.get("FUZZY_TOPIC_MODEL") or download_model()))
    except ImportError as error:
        raise NoModelError(explain_missing(error) or str(error)) from error
    except Exception as error:  # three libraries, each with errors of its own
        raise NoModelError(
            f"the category needs the model {MODEL}: let it be downloaded from huggingface.co, or "
            f"set FUZZY_TOPIC_MODEL to a folder with its {' and '.join(MODEL_FILES)}"
        ) from error

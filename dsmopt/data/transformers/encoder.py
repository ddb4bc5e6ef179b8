"""Running a transformer on words, each alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby, product
from pathlib import Path
from typing import Any

import numpy as np

from dsmopt.errors import DsmoptError

Tokens = tuple[int, ...]  # a word's pieces, between any markers that the tokeniser adds

_WORDS_AT_ONCE = 256
_MOST_TOKENS = 64
_LEAD = "a"
_WORD_STARTS = ("Ġ", "▁")  # how tokenisers without `##` mark the first piece of a word
_LOCAL = {"local_files_only": True, "trust_remote_code": False}


class Encoder:
    """The tokeniser loads at once, and the weights when a word is first encoded."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._loading() as transformers:
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
            config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
            self.dimension: int = config.hidden_size
            layers = range(config.num_hidden_layers, -1, -1)
            markers = self._tokeniser(_LEAD, return_special_tokens_mask=True)["special_tokens_mask"]
        if len(self._tokeniser) <= len(self._tokeniser.all_special_ids):
            raise DsmoptError(f"{folder} lacks its tokeniser's files, such as tokenizer.json.")
        self._before, self._after = markers.index(0), markers[::-1].index(0)
        self._lead = self._tokenised(_LEAD)
        poolings = ["mean", *["pieces"] * any(markers), *["cls"] * bool(self._before and self._tokeniser.cls_token)]
        # Before the first layer, the opening marker is the same for all words.
        self._ways = {f"layer {n} {way}": (n, way) for n, way in product(layers, poolings) if (n, way) != (0, "cls")}

    @property
    def variants(self) -> list[str]:
        """Each layer with each pooling, the last layer's mean first."""
        return list(self._ways)

    def tokens(self, word: str) -> Tokens | None:
        """Return the pieces that the word has after another word, or None if some part of it has no piece.

        To RoBERTa and GPT-2, the space before a word is part of it. Without one it is the end of a longer word.
        """
        lead, whole = self._lead, self._tokenised(f"{_LEAD} {word}")
        pieces = whole[len(lead) - self._after : len(whole) - self._after]
        if not (word and 0 < len(pieces) <= _MOST_TOKENS) or self._tokeniser.unk_token_id in pieces:
            return None
        return lead[: self._before] + pieces + lead[len(lead) - self._after :]

    @property
    def minds_spaces(self) -> bool:
        """Whether a word's pieces at the very start of a text differ from its usual ones."""
        return self.tokens(_LEAD) not in (self._lead, None)

    def _tokenised(self, text: str) -> Tokens:
        return tuple(self._tokeniser(text, split_special_tokens=True, verbose=False)["input_ids"])

    def whole_words(self) -> Iterator[str]:
        """The tokeniser's pieces that are words, in its order, which roughly follows their frequency."""
        numbers = self._tokeniser.get_vocab()
        marks_starts = sum(piece.startswith(_WORD_STARTS) for piece in numbers) > len(numbers) / 10
        for piece in sorted(numbers, key=numbers.__getitem__):
            if piece.startswith(_WORD_STARTS) == marks_starts:
                word = self._tokeniser.convert_tokens_to_string([piece]).strip()
                if len(word) > 1 and word.isalpha():
                    yield word

    def encode(self, words: Sequence[Tokens]) -> dict[str, np.ndarray]:
        """For each variant, a row for each word."""
        import torch

        vectors = {variant: np.empty((len(words), self.dimension), np.float32) for variant in self._ways}
        for rows in _of_equal_length(words):
            tokens = torch.tensor([words[row] for row in rows])
            with torch.inference_mode():
                output = self._model(tokens, attention_mask=torch.ones_like(tokens), output_hidden_states=True)
            for variant, (layer, pooling) in self._ways.items():
                vectors[variant][rows] = output.hidden_states[layer][:, self._pooled(pooling)].mean(1).numpy()
        return vectors

    def _pooled(self, pooling: str) -> slice:
        return {"mean": slice(None), "pieces": slice(self._before, -self._after or None), "cls": slice(1)}[pooling]

    @cached_property
    def _model(self) -> Any:
        # Naming the attention keeps the folder's settings from naming a kernel to download.
        options = {"use_safetensors": True, "dtype": "float32", "attn_implementation": "eager", **_LOCAL}
        with self._loading() as transformers:
            model, found = transformers.AutoModel.from_pretrained(self._folder, output_loading_info=True, **options)
        if missing := sorted(key for key in found["missing_keys"] if not key.startswith(("pooler.", "decoder."))):
            raise DsmoptError(f"The weights in {self._folder} lack {missing[0]}, so its vectors would be random.")
        return (model.get_encoder() if model.config.is_encoder_decoder else model).eval()

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        """The library, without its progress bars and its remarks on heads that are not used."""
        import transformers  # optional, and slow to import

        logging = transformers.logging
        verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield transformers
        except Exception as error:  # each of its libraries has errors of its own
            reason = str(error).strip().partition("\n")[0]
            raise DsmoptError(f"{self._folder} cannot be read as a text encoder: {reason}") from None
        finally:
            logging.set_verbosity(verbosity)
            if has_bars:
                logging.enable_progress_bar()


def _of_equal_length(words: Sequence[Tokens]) -> Iterator[list[int]]:
    """Positions of words that can be encoded together without padding."""
    lengths = list(map(len, words))
    for _, group in groupby(sorted(range(len(words)), key=lengths.__getitem__), lengths.__getitem__):
        rows = list(group)
        for start in range(0, len(rows), _WORDS_AT_ONCE):
            yield rows[start : start + _WORDS_AT_ONCE]

import hashlib

import pytest

from dsmopt.data.transformers import folder
from dsmopt.data.transformers.source import Transformer
from dsmopt.data.words.vocabulary import UNKNOWN


@pytest.mark.parametrize("family", ["GPT2", "Roberta"])
def test_a_word_has_its_leading_space_as_in_running_text(tmp_path, family):
    pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<|endoftext|>", *"Ġcats", "Ġa", "at", "cat", "Ġcat"]
    merges = [("a", "t"), ("c", "at"), ("Ġ", "cat"), ("Ġ", "a")]
    tokeniser = getattr(transformers, f"{family}Tokenizer")({piece: at for at, piece in enumerate(pieces)}, merges)
    sizes = {"vocab_size": len(pieces), "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = transformers.AutoModel.from_config(getattr(transformers, f"{family}Config")(**sizes)).eval()
    model.save_pretrained(tmp_path / "model")
    tokeniser.save_pretrained(tmp_path / "model")
    source = Transformer(tmp_path / "model", "model")
    assert tokeniser.tokenize(" cats") == ["Ġcat", "s"] != tokeniser.tokenize("cats")
    expected = model(**tokeniser(" cats", return_tensors="pt")).last_hidden_state[0].mean(0).detach().numpy()
    assert source.take([source.vocabulary.row("cats")])[0] == pytest.approx(expected, abs=1e-4)
    assert source.vocabulary.row(" ") == UNKNOWN
    without_spaces = repr((folder.folder_digest(tmp_path / "model"), 1))
    assert source.fingerprint != hashlib.sha256(without_spaces.encode()).hexdigest()[:16]

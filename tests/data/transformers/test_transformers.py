import json
import pickle
import shutil
import subprocess
import sys

import pytest

import dsmopt
from dsmopt.data.transformers import encodings, folder
from dsmopt.data.transformers.encoder import Encoder
from dsmopt.data.transformers.source import Transformer
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.study.study import open_study
from tests.support.world import WORDS

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "word", "cat", "dog", *(f"##{c}" for c in "abcdefghijks")]


@pytest.fixture(scope="session")
def libraries():
    return pytest.importorskip("torch"), pytest.importorskip("transformers")


@pytest.fixture(scope="session")
def tiny_model(libraries, tmp_path_factory):
    """The folder of an untrained BERT with two layers."""
    torch, transformers = libraries
    path = tmp_path_factory.mktemp("models") / "bert"
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(PIECES), initializer_range=0.5, **sizes)
    transformers.BertModel(config).save_pretrained(path)
    transformers.BertTokenizer(vocab={piece: at for at, piece in enumerate(PIECES)}).save_pretrained(path)
    return path


@pytest.fixture
def own_copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "copy")


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The words that are put through a model, starting from an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    words, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, batch: words.extend(batch) or encode(self, batch))
    return words


def vectors(source, words, variant=None):
    return source.take([source.vocabulary.row(word) for word in words], variant)


def opened(path):
    return open_study({"source": {"transformer": path}, "benchmarks": {"split": "men"}}).sources[0].data


def test_each_variant_pools_a_layer_of_the_word_alone(libraries, tiny_model):
    source, words = opened(tiny_model), ["cat", "wordab", "dogs"]
    tokeniser = libraries[1].AutoTokenizer.from_pretrained(tiny_model)
    model = libraries[1].AutoModel.from_pretrained(tiny_model)
    assert (len(source.variants), source.variants[0]) == (8, "bert layer 2 mean")
    for at, word in enumerate(words):
        layers = model(**tokeniser(word, return_tensors="pt"), output_hidden_states=True).hidden_states
        for variant in source.variants:
            _, _, layer, pooling = variant.split()
            states = layers[int(layer)][0].detach().numpy()
            expected = {"mean": states, "pieces": states[1:-1], "cls": states[:1]}[pooling].mean(axis=0)
            assert vectors(source, words, variant)[at] == pytest.approx(expected, abs=1e-4)


def test_a_word_that_the_tokeniser_cannot_spell_is_unknown(tiny_model):
    row = opened(tiny_model).vocabulary.row
    assert [row(word) for word in ("zebra", "cat zebra", " ", "[SEP]", "cat " * 100)] == [UNKNOWN] * 5
    assert row("Cats") == row("cats") != row("cat")
    assert row("cat_dog") == row("cat dog") != UNKNOWN


def test_words_are_encoded_once_and_again_only_if_the_cache_has_lost_them(tiny_model, encoded, tmp_path):
    first = vectors(opened(tiny_model), ["cat", "dogs"])
    again = opened(tiny_model)
    assert (vectors(again, ["dogs", "cat"]) == first[::-1]).all()
    vectors(again, ["cat", "cats"], "bert layer 0 pieces")
    assert len(encoded) == 3
    shutil.rmtree(tmp_path / "cache")
    assert vectors(again, ["cat", "dogs"]) == pytest.approx(first, abs=1e-5)


def test_the_cache_is_bounded(tiny_model, encoded, tmp_path, monkeypatch):
    monkeypatch.setattr(encodings, "_DISK_BYTES", 10_000)
    source = opened(tiny_model)
    for word in WORDS[5:20]:
        vectors(source, [word])
    assert 0 < sum(file.stat().st_size for file in (tmp_path / "cache").rglob("*.npz")) <= 10_000


def test_what_a_worker_gets_needs_no_model_and_no_library(tiny_model):
    source = opened(tiny_model)
    script = (
        "import pickle, sys; sys.modules.update(torch=None, transformers=None); part = pickle.load(sys.stdin.buffer);"
        "print(part.take([part.vocabulary.row('Dogs')], 'bert layer 1 cls').tolist())"
    )
    sent = pickle.dumps(source.subset(["cat", "Dogs", "zebra"], first=2))
    printed = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True, check=True).stdout
    assert json.loads(printed) == vectors(source, ["dogs"], "bert layer 1 cls").tolist()


def test_a_whole_transformer_can_travel_to_a_worker(tiny_model):
    source = opened(tiny_model)
    assert vectors(pickle.loads(pickle.dumps(source)), ["dogs"]) == pytest.approx(vectors(source, ["dogs"]), abs=1e-5)


def test_layers_and_poolings_are_searched_beside_another_source(tiny_model, world, encoded, cluster):
    sets = {"phase1": "first.tsv", "phase2": "second.tsv", "test": "=<u>test.tsv"}
    space = {"VecSim": "Cos", "FeatTransf": "NoTransf", "MinWFWeight": "NoLimit", "DimRed": ["NoDimRed", "Centre"]}
    study = world.vector_study(source=[world.vectors, {"transformer": tiny_model}], benchmarks=sets, space=space)
    result = world.run(study, scheduler=cluster.scheduler_address)
    trials = dsmopt.results(study, storage=world.storage)
    assert set(trials["Source"]) == {"vectors", *opened(tiny_model).variants}
    assert len(encoded) == len(set(encoded))
    known = dsmopt.load_benchmark([pair for pair in world.second if all(w.startswith("word") for w in pair[:2])])
    for _, trial in trials[trials["phase"] == "phase2"].drop_duplicates(["Source", "DimRed"]).iterrows():
        source = world.vectors if trial["Source"] == "vectors" else opened(tiny_model)
        assert dsmopt.evaluate(source, known, trial)["h"].item() == pytest.approx(trial["score"])
    model = dsmopt.load_model(study, settings="Source=bert", storage=world.storage)
    assert model.settings == result.sources.sources[1].settings
    narrowed = open_study(study | {"space": {"Source": "layer 1 *"}})
    assert narrowed.space(narrowed.source_named("bert"))["Source"] == [
        f"bert layer 1 {pooling}" for pooling in ("mean", "pieces", "cls")
    ]


def edit_json(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_weights_in_a_pickle_are_refused(libraries, own_copy):
    libraries[0].save(libraries[1].AutoModel.from_pretrained(own_copy).state_dict(), own_copy / "pytorch_model.bin")
    (own_copy / "model.safetensors").rename(own_copy / "other.safetensors")
    with pytest.raises(dsmopt.DsmoptError, match="never reads them"):
        opened(own_copy)
    index = {"metadata": {}, "weight_map": {"embeddings.word_embeddings.weight": "pytorch_model.bin"}}
    (own_copy / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(dsmopt.DsmoptError, match="never reads them"):
        opened(own_copy)
    for file in own_copy.glob("*.safetensors*"):
        file.unlink()
    with pytest.raises(dsmopt.DsmoptError, match="never reads them"):
        opened(own_copy)


@pytest.mark.parametrize("file", ["config.json", "tokenizer_config.json"])
def test_a_models_own_code_is_never_run(own_copy, tmp_path, file):
    (own_copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    edit_json(own_copy / file, auto_map={"AutoModel": "own.Model", "AutoTokenizer": ["own.Tokeniser", None]})
    with pytest.raises(dsmopt.DsmoptError, match="code of its own"):
        opened(own_copy)
    assert not (tmp_path / "ran").exists()


def test_a_damaged_folder_is_named_and_gives_no_random_vectors(own_copy):
    edit_json(own_copy / "config.json", num_hidden_layers=3)
    with pytest.raises(dsmopt.DsmoptError, match="would be random"):
        vectors(opened(own_copy), ["cat"])
    (own_copy / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(dsmopt.DsmoptError, match="cannot be read"):
        vectors(opened(own_copy), ["cat"])
    for file in [*own_copy.glob("tokenizer*"), *own_copy.glob("vocab*")]:
        file.unlink()
    with pytest.raises(dsmopt.DsmoptError, match=r"tokeniser|cannot be read"):
        opened(own_copy)
    with pytest.raises(dsmopt.DsmoptError, match=r"no config\.json"):
        opened(own_copy / "missing")


def test_without_the_extra_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(folder, "find_spec", lambda name: None)
    with pytest.raises(dsmopt.DsmoptError, match="pip install torch 'transformers"):
        opened(tmp_path)


def test_a_real_model_orders_rated_pairs_well(libraries, real_data):
    try:
        path = folder.model_folder("sentence-transformers/all-MiniLM-L6-v2")
    except dsmopt.DsmoptError as error:
        if "could not be had" not in str(error):
            raise
        pytest.skip(str(error))
    source = Transformer(path, "mini")
    assert source.ranked_words(3) == ["the", "of", "and"]
    last, first = (dsmopt.evaluate(source, "rg65", f"Source=mini layer {n} mean")["spearman"].item() for n in (6, 0))
    assert last > 0.7
    assert last != first

import gc
import json
from pathlib import Path

import pytest

import dsmopt
from dsmopt.api.remembered_models import model_for
from dsmopt.runtime.caches import cache_folder


def remembered(words, target, config=None, storage=None):
    return model_for(words, str(target), config, settings="", storage=storage, search=None)


@pytest.mark.parametrize(
    "config",
    [
        "Cos-PPmi",
        "VecSim=Pears,Weight=Pmi,MinWFWeight=NoLimit,DimRed=TopNFeat 20",
        "VecSim=L1,DimRed=SVD 6,VecNorm=L1",
        "VecSim=PearsMbPFMod,FeatTransf=Freq Lb",
        "VecSim=Lin",
    ],
)
def test_the_second_command_opens_no_source_and_gives_the_same(finished, monkeypatch, config):
    expected = dsmopt.load_model(finished.counts, config).neighbours("wordaa")
    remembered(["wordab"], finished.folder / "counts.npz", config)
    monkeypatch.setattr("dsmopt.api.remembered_models.load_model", None)
    found = remembered(["wordaa"], finished.folder / "counts.npz", config).neighbours("wordaa")
    assert found == [(word, pytest.approx(value, rel=1e-12)) for word, value in expected]


def test_a_word_beyond_the_snapshot_goes_to_the_source(finished, monkeypatch):
    monkeypatch.setattr("dsmopt.engine.snapshot.NEIGHBOUR_CANDIDATES", 20)
    model = dsmopt.load_model(finished.counts, "VecSim=Lin")
    pair = model.words()[:: len(model.words()) - 1]
    for _ in range(2):
        found = remembered(pair, finished.folder / "counts.npz", "VecSim=Lin").similarities([pair])
        assert found == model.similarities([pair]) != 0


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_bytes(file.read_bytes()[:-8])])
def test_a_snapshot_that_lost_a_part_is_made_again(finished, damage):
    pair = ["wordaa", "wordab"]
    expected = remembered(pair, finished.folder / "counts.npz").similarities([pair])
    parts = list(cache_folder("models").glob("*.vectors.data.npy"))
    assert parts
    for part in parts:
        damage(part)
    assert remembered(pair, finished.folder / "counts.npz").similarities([pair]) == expected != 0


def test_a_changed_source_is_read_again(tmp_path, cli):
    for text, expected in [("cat 1 0\ndog 4 3\n", 0.8), ("cat 1 0\ndog 3 4\n", 0.6)]:
        (tmp_path / "v.txt").write_text(text + "sun 0 1\n")
        assert json.loads(cli("similarity", tmp_path / "v.txt", "cat", "dog", "--json"))[0]["similarity"] == expected


def test_a_winner_is_remembered_only_while_its_run_and_data_stay(world, monkeypatch):
    world.run(search="random", trials=3)
    expected = dsmopt.load_model(world.study, storage=world.storage).neighbours("wordaa", 1)[0]
    gc.collect()  # closes the store, as the end of a command would
    remembered([], world.study, storage=world.storage)
    with monkeypatch.context() as patch:
        patch.setattr("dsmopt.api.remembered_models.as_study", None)
        assert remembered(["wordaa"], world.study, storage=world.storage).neighbours("wordaa", 1)[0][0] == expected[0]

    ratings = (world.folder / "second.tsv").read_text()
    (world.folder / "second.tsv").write_text(ratings.partition("\n")[2])
    with pytest.raises(dsmopt.DsmoptError, match="has changed"):
        remembered([], world.study, storage=world.storage)
    (world.folder / "second.tsv").write_text(ratings)
    remembered([], world.study, storage=world.storage)
    dsmopt.delete(world.study, storage=world.storage)
    with pytest.raises(dsmopt.DsmoptError, match="no run"):
        remembered([], world.study, storage=world.storage)


@pytest.mark.parametrize("steps", ["CoOccur=1.5", "Crowding=CSLS 5", "CoOccur=1,Crowding=Scale 5"])
def test_the_steps_after_the_measure_are_remembered_too(topic_counts, tmp_path, monkeypatch, steps):
    config = f"DimRed=SVD 6,Basis=2000,{steps}"
    dsmopt.save_counts(topic_counts, tmp_path / "counts.npz")
    expected = dsmopt.load_model(topic_counts, config).neighbours("w7", 29)
    remembered([], tmp_path / "counts.npz", config)
    monkeypatch.setattr("dsmopt.api.remembered_models.load_model", None)
    found = remembered(["w7"], tmp_path / "counts.npz", config).neighbours("w7", 29)
    assert dict(found) == pytest.approx(dict(expected), abs=1e-5)

"""No command writes over what it reads, whatever its options."""

import os

import pytest

import dsmopt

VECTORS = "cat 1 0\ndog 4 3\nsun 0 1\n"
TEXT = "The cat sees the dog, and the dog sees the sun.\n" * 20
FILES = {
    "corpus.txt": TEXT,
    "folder/part.txt": TEXT,
    "vec.txt": VECTORS,
    "list.txt": "cat\n",
    "r.csv": "word1,word2\ncat,dog\n",
    "m.vec.json": '{"text": "The cat sees the dog."}\n',
    "study.toml": 'source = "vec.txt"\n[benchmarks]\nsplit = "r.csv"\n',
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "soft.txt").symlink_to("corpus.txt")
    (tmp_path / "linked").symlink_to("folder")
    os.link("vec.txt", "hard.txt")
    yield
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize(
    "command",
    [
        "build corpus.txt -o corpus.txt",
        "build corpus.txt -o soft.txt",
        "build soft.txt -o folder/../corpus.txt",
        "build folder -o folder/part.txt",
        "build folder/*.txt -o linked/part.txt",
        "build m.vec.json -o m.vec",
        "export vec.txt -o vec.txt",
        "export vec.txt -o hard.txt",
        "export vec.txt --words list.txt -o list.txt",
        "export study.toml --config Cos -o vec.txt",
        "similarity vec.txt --file r.csv -o vec.txt",
        "similarity vec.txt --file r.csv -o r.csv",
    ],
)
@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_an_output_that_is_an_input_is_refused(cli, command, options):
    with pytest.raises(SystemExit, match="one of the inputs") as refusal:
        cli(*command.split(), *options)
    assert "overwrite" not in str(refusal.value)


def test_init_keeps_its_inputs_too(cli):
    with pytest.raises(SystemExit, match="one of the inputs"):
        cli("init", "vec.txt", "r.csv", "-o", "r.csv", "--force")


def test_a_model_remembers_its_inputs_in_python():
    model = dsmopt.load_model("vec.txt")
    built = dsmopt.build("folder", language="en")
    for write in (
        lambda: dsmopt.export(model, "vec.txt", overwrite=True),
        lambda: dsmopt.export(built, "folder/part.txt", overwrite=True),
        lambda: dsmopt.add_similarities(model, "r.csv", "vec.txt", overwrite=True),
        lambda: dsmopt.add_similarities(model, "r.csv", "r.csv", overwrite=True),
    ):
        with pytest.raises(dsmopt.DsmoptError, match="one of the inputs"):
            write()


@pytest.mark.parametrize("name", ["folder/m.txt", "folder/m.dsmopt"])
def test_an_earlier_output_in_the_corpus_s_folder_is_no_input(name):
    first, second = (dsmopt.build("folder", name, language="en", overwrite=True) for _ in range(2))
    assert second.frequencies(["cat"]) == first.frequencies(["cat"]) == 20

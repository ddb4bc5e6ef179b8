import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

import dsmopt
from dsmopt import DsmoptError
from dsmopt.data.benchmarks import builtin, downloads
from dsmopt.data.benchmarks.splits import held_out

FILE, CONTENT = builtin.BENCHMARKS["rg-65"].file, b"cat\tdog\t9\ncat\tsun\t1\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder on a loopback server that stands in for the download site, whose rg-65 should be CONTENT."""
    folder = tmp_path / "site"
    folder.mkdir()
    (tmp_path / "files.tsv").write_text(f"file\tsha256\turl\n{FILE}\t{hashlib.sha256(CONTENT).hexdigest()}\t-\n")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(downloads, "BUNDLED", tmp_path)
    monkeypatch.setattr(downloads, "cache_folder", lambda kind: tmp_path / "cache" / kind)
    monkeypatch.setenv("DSMOPT_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("DSMOPT_DATA", raising=False)
    yield folder
    server.shutdown()
    server.server_close()


def test_downloads_once(served):
    (served / FILE).write_bytes(CONTENT)
    assert dsmopt.load_benchmark("RG65").ratings == (9, 1)
    (served / FILE).unlink()
    assert dsmopt.load_benchmark("rg-65").ratings == (9, 1)


def test_wrong_download_is_not_kept(served, tmp_path):
    (served / FILE).write_bytes(CONTENT[:-2])
    with pytest.raises(DsmoptError, match="checksum"):
        dsmopt.load_benchmark("rg-65")
    assert not list((tmp_path / "cache/benchmarks").iterdir())


def test_failed_download_says_what_to_put_where(served, tmp_path):
    with pytest.raises(DsmoptError, match="DSMOPT_DATA") as failure:
        dsmopt.load_benchmark("rg-65")
    place = tmp_path / "cache/benchmarks" / FILE
    assert str(place) in str(failure.value)
    place.write_bytes(CONTENT)
    assert len(dsmopt.load_benchmark("rg-65")) == 2


@pytest.mark.parametrize("below", ["", "benchmarks"])
def test_own_folder_replaces_the_download(served, tmp_path, monkeypatch, below):
    (served / FILE).write_bytes(CONTENT)
    monkeypatch.setenv("DSMOPT_DATA", str(tmp_path / "own"))
    with pytest.raises(DsmoptError, match=f"needs the file {FILE} in"):
        dsmopt.load_benchmark("rg-65")
    (tmp_path / "own" / below).mkdir(parents=True)
    (tmp_path / "own" / below / FILE).write_bytes(CONTENT)
    assert len(dsmopt.load_benchmark("rg-65")) == 2
    (tmp_path / "own" / below / FILE).write_bytes(CONTENT * 2)
    with pytest.raises(DsmoptError, match="checksum"):
        dsmopt.load_benchmark("rg-65")


def test_men_is_bundled():
    men = dsmopt.load_benchmark("MEN")
    assert (men.name, len(men), men.items[0], men.ratings[0]) == ("men", 3000, ("sun", "sunlight"), 50)


def test_unknown_name_gets_near_matches():
    with pytest.raises(DsmoptError, match="Did you mean simlex-999"):
        dsmopt.load_benchmark("simlex-99")


@pytest.fixture(scope="module")
def real_sets(real_data):
    return {name: dsmopt.load_benchmark(name) for name in builtin.BENCHMARKS}


def test_sizes_and_kinds_are_as_listed(real_sets):
    for name, listed in builtin.BENCHMARKS.items():
        loaded = real_sets[name]
        assert (name, len(loaded.members or loaded), loaded.kind) == (name, listed.size, listed.kind)


def test_spanish_sets_are_spelt_as_in_text(real_sets):
    assert {"teléfono", "niños", "año", "Jerusalén", "papa", "libro"} <= set(real_sets["wordsim-353-es"].words)
    assert real_sets["simlex-999-es"].items[0] == ("órgano", "hígado")
    assert not any("Ă" in word for word in real_sets["simlex-999-es"].words)


def test_public_sets_overlap(real_sets, real_data):
    assert len(held_out(real_sets["simlex-999"], [real_sets["men-dev1"], real_sets["men-dev2"]])) == 999 - 31
    without_accents = dsmopt.load_benchmark(real_data / "benchmarks/wordSim353DatasetEs.txt")
    assert len(held_out(real_sets["rg-65-es"], [without_accents])) == 65 - 14
    assert len(held_out(real_sets["rg-65-es"], [real_sets["wordsim-353-es"]])) == 65 - 20  # accents hid six more


def test_every_set_has_its_files_credit_and_terms():
    files = [row["file"] for row in downloads.bundled_table("files.tsv")]
    for name, listed in builtin.BENCHMARKS.items():
        assert name == "men" or any(file.startswith(listed.file) for file in files)
        assert listed.terms and listed.credit[-4:] in listed.references[-1]
    assert len({listed.language for listed in builtin.BENCHMARKS.values()}) >= 12


def test_multi_simlex_is_put_together_again(real_sets):
    english, french = real_sets["multi-simlex-en"], real_sets["multi-simlex-fr"]
    assert (english.items[0], english.ratings[0]) == (("arm", "muscle"), pytest.approx(0.6923, abs=1e-4))
    assert (english.items[1534], french.items[1534]) == (("satisfy", "please"), ("satisfaire", "faire plaisir"))

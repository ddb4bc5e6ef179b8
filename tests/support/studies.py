import os
import shutil
import uuid
from pathlib import Path

import pytest
import sqlalchemy as sa

from dsmopt.study.study import open_study

SPEC = Path(__file__).parents[1] / "spec"

TINY_STUDY = """\
name = "tiny"
source = "counts.tsv"
stop_words = "stop.txt"
svd_words = 100

[benchmarks]
split = "pairs.tsv"

[space]
VecSim = ["Cos", "L1", "Pears", "Lin"]
Weight = ["Pmi", "NPmi", "Freq", "TTest-2"]
FeatTransf = ["NoTransf", "Weight AftNorm Lb"]
DimRed = ["NoDimRed", "TopNFeat 20", "SVD 5"]
Smooth = "NoSmooth"
MinWFFreq = "NoLimit"
MinWFWeight = ["NoLimit", "Zero 0"]
MinFFreq = ["NoLimit", 20]

[basic]
VecSim = ["Cos", "L1"]
Weight = ["Pmi", "NPmi"]
FeatTransf = "NoTransf"
DimRed = "NoDimRed"
VecNorm = "L2"

[select]
VecSim = 2
Weight = 2
VecNorm = 2
"""


def write_tiny_study(folder):
    for name, copy in [("counts.tsv", "counts.tsv"), ("pairs.tsv", "pairs.tsv"), ("stopwords.txt", "stop.txt")]:
        shutil.copy(SPEC / f"pipeline-{name}", folder / copy)
    (folder / "tiny.toml").write_text(TINY_STUDY)
    return folder / "tiny.toml"


def space_of(study):
    study = open_study(study)
    return study.space(study.sources[0])


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The file of a study with a few hundred trials, in a working directory of its own."""
    monkeypatch.chdir(tmp_path)
    return write_tiny_study(tmp_path)


@pytest.fixture(scope="session")
def uninterrupted(tmp_path_factory):
    """The tiny study's run, by one process that nothing disturbed."""
    from dsmopt.runs.launch import launch

    folder = tmp_path_factory.mktemp("uninterrupted")
    return launch(write_tiny_study(folder), storage=folder / "store.db", jobs=1, quiet=True)


@pytest.fixture
def postgresql():
    """The URL of a new, empty database."""
    if not os.environ.get("DSMOPT_TEST_POSTGRESQL"):
        pytest.skip("DSMOPT_TEST_POSTGRESQL is unset")
    url = sa.make_url(os.environ["DSMOPT_TEST_POSTGRESQL"])
    name = f"dsmopt_test_{uuid.uuid4().hex}"
    server = sa.create_engine(
        url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool
    )
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def storage(request, tmp_path):
    return f"sqlite:///{tmp_path}/store.db" if request.param == "sqlite" else request.getfixturevalue("postgresql")

"""Opening a saved model."""

from pathlib import Path

from dsmopt.data.vectors.model_file import ModelFile
from dsmopt.engine.model import Model
from dsmopt.engine.stored import ModelRows, StoredRows
from dsmopt.model.rating_scale import Scale


def open_model(path: Path) -> Model:
    """Return the model that `Model.save` wrote. Its vectors are read when they are needed."""
    file = ModelFile(path)
    header = file.about
    rows: ModelRows
    if "counts" in file:
        from dsmopt.engine.computed import rows_of_parts  # the engine takes a second to import

        rows = rows_of_parts(header, file)
    else:
        rows = StoredRows(header, file)
    scale = header["scale"] and Scale(**header["scale"])
    return Model(rows, header["name"], scale, header["on_rating_scale"], (path.absolute(),))

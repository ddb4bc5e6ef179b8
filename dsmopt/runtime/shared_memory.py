"""One copy of an object's arrays for all processes of a machine.

The object is pickled into a file without a name, with its arrays kept apart. Each process maps that file, so the
system holds the arrays once. The file is private, and is gone when the last process ends, however it ends.
"""

import copyreg
import io
import mmap
import pickle
import tempfile
from typing import IO, Any

from dsmopt.errors import DsmoptError

_ALIGNMENT = 64
_POINTER_BYTES = 8


class _Pickler(pickle.Pickler):
    whole: tuple[type, ...] = ()

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, self.whole):
            return copyreg.__newobj__, (type(value),), vars(value)  # type: ignore[attr-defined]
        return NotImplemented


def shared_file(value: object, whole: tuple[type, ...] = ()) -> IO[bytes]:
    """A file for `mapped`. Objects of the `whole` types keep what they leave out of a pickle that must travel."""
    arrays: list[pickle.PickleBuffer] = []
    rest = io.BytesIO()
    pickler = _Pickler(rest, protocol=5, buffer_callback=arrays.append)
    pickler.whole = whole
    pickler.dump(value)
    try:
        file, places = tempfile.TemporaryFile(), []  # noqa: SIM115
        for part in (rest.getbuffer(), *(array.raw() for array in arrays)):
            file.write(bytes(-file.tell() % _ALIGNMENT))
            places.append(slice(file.tell(), file.tell() + file.write(part)))
        file.write(pickle.dumps(places) + file.tell().to_bytes(_POINTER_BYTES))
        file.flush()
    except OSError as error:
        raise DsmoptError(
            f"Cannot put the workers' data into {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with more room, or use --jobs 1."
        ) from None
    return file


def mapped(descriptor: int) -> Any:
    """The object in a file of `shared_file`. A process that wrote to its arrays would change only its own pages."""
    memory = memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY))
    rest, *arrays = (memory[place] for place in pickle.loads(memory[int.from_bytes(memory[-_POINTER_BYTES:]) :]))
    return pickle.loads(rest, buffers=arrays)

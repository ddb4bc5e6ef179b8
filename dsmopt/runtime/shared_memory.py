"""One copy of an object's arrays for all processes of a machine.

The object is pickled into a file without a name, with its arrays kept apart. Each process maps that file, so the
system holds the arrays once. The file is private, and is gone when the last process ends, however it ends.
"""

import copyreg
import io
import mmap
import os
import pickle
import sys
import tempfile
from multiprocessing import reduction
from typing import IO, Any

from dsmopt.errors import DsmoptError

_ALIGNMENT = 64


class _Pickler(pickle.Pickler):
    whole: tuple[type, ...] = ()

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, self.whole):
            return copyreg.__newobj__, (type(value),), vars(value)  # type: ignore[attr-defined]
        return NotImplemented


class SharedObject:
    """An object in such a file. Those of the `whole` types keep what they leave out of a pickle that must travel."""

    _file: IO[bytes]

    def __init__(self, value: object, whole: tuple[type, ...] = ()) -> None:
        arrays: list[pickle.PickleBuffer] = []
        rest = io.BytesIO()
        pickler = _Pickler(rest, protocol=5, buffer_callback=arrays.append)
        pickler.whole = whole
        pickler.dump(value)
        try:
            self._file, self._places = tempfile.TemporaryFile(), []  # noqa: SIM115
            for part in (rest.getbuffer(), *(array.raw() for array in arrays)):
                self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
                self._places.append(slice(self._file.tell(), self._file.tell() + self._file.write(part)))
            self._file.flush()
        except OSError as error:
            raise DsmoptError(
                f"Cannot put the workers' data into {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room, or use --jobs 1."
            ) from None

    def mapped(self) -> Any:
        """Return the object. A process that wrote to its arrays would change only its own pages."""
        memory = memoryview(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_COPY))
        rest, *arrays = (memory[place] for place in self._places)
        return pickle.loads(rest, buffers=arrays)

    def close(self) -> None:
        self._file.close()

    def __getstate__(self) -> tuple[Any, list[slice]]:
        """A process that is starting inherits the open file. On Windows the file has a name, by which it is opened."""
        return self._file.name if sys.platform == "win32" else reduction.DupFd(self._file.fileno()), self._places

    def __setstate__(self, state: tuple[Any, list[slice]]) -> None:
        file, self._places = state
        if sys.platform == "win32":
            self._file = os.fdopen(os.open(file, os.O_RDONLY | os.O_TEMPORARY), "rb")
        else:
            self._file = os.fdopen(file.detach(), "rb")

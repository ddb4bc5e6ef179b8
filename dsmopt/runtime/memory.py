"""How much more memory this process may take, and refusing a step that needs more."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

from dsmopt.errors import DsmoptError


class _GroupFiles(NamedTuple):
    """What one version of Linux's control groups calls a group's limit, its use, and the file pages within that."""

    limit: str
    usage: str
    cached: tuple[str, str]


_GROUP_FILES = {
    "cgroup": _GroupFiles(
        "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")
    ),
    "cgroup2": _GroupFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
}


def free_memory() -> int:
    """The bytes that this process may still take: the least that the machine, its groups and `ulimit` allow."""
    return min([shared_free_memory(), *room_under_ulimit()])


def shared_free_memory() -> int:
    """The bytes that this process and new ones may take together. `ulimit` is left out, as each gets it anew."""
    return min([psutil.virtual_memory().available, *_room_in_control_groups(Path("/proc/self"))])


def require_memory(size: float, purpose: str, remedy: str) -> None:
    """Refuse a step that needs `size` more bytes than are in use, before the system kills it."""
    if size > (free := free_memory()):
        raise DsmoptError(
            f"{purpose} needs about {size_text(size)} more memory, and {size_text(free)} is free. {remedy}"
        )


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def room_under_ulimit() -> Iterator[int]:
    """Yield the bytes that are left under each limit of the address space."""
    if sys.platform == "linux":  # macOS does not enforce these limits, and Windows has none
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                yield max(0, limit - taken)


def _room_in_control_groups(process: Path) -> Iterator[int]:
    for folder, files in _control_groups(process):
        with suppress(OSError, ValueError):  # a group without a limit lacks the file, or says "max"
            limit, usage = int((folder / files.limit).read_text()), int((folder / files.usage).read_text())
            statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            cached = sum(int(statistics.get(name, 0)) for name in files.cached)  # given back on demand
            yield max(0, limit - usage + cached)


def _control_groups(process: Path) -> Iterator[tuple[Path, _GroupFiles]]:
    """The process's own group and all above it. SLURM and systemd put the limit on a job or slice further up."""
    try:
        memberships, mounts = (process / "cgroup").read_text(), (process / "mountinfo").read_text(errors="replace")
    except OSError:
        return
    own_group = {}
    for membership in memberships.splitlines():
        _, controllers, group = membership.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            own_group["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for mount in mounts.splitlines():
        place, _, filesystem = mount.partition(" - ")
        version = filesystem.split(" ")[0]
        mounted_group, mount_point = place.split()[3:5]  # a container mounts only its own part of the hierarchy
        if version in own_group and own_group[version].is_relative_to(mounted_group):
            below = own_group[version].relative_to(mounted_group)
            for group_path in (below, *below.parents):
                yield Path(mount_point, group_path), _GROUP_FILES[version]

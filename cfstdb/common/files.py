"""Writing a file so that neither success nor failure loses what stood under its name.

A file that cfstdb wrote can be written again, so it is simply replaced. Any other may be the only
copy of somebody's work, so it is backed up first. The two are told apart without a register:
the last digits of our files' modification times are a checksum of their content, and any edit
spoils that mark. Where the mark is lost, as in a checkout, the cost is one needless backup.
"""

import filecmp
import logging
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from cfstdb.errors import CfstError

_MARK_STEP_NS = 100  # the finest time that Windows stores
_MARK_PERIOD_NS = 100_000_000  # so a marked time is at most a tenth of a second early

_logger = logging.getLogger(__name__)


def write_file(path: Path, content: str | bytes) -> None:
    """Write text, as UTF-8, or bytes, with the care of `replacing_file`."""
    with replacing_file(path) as draft:
        if isinstance(content, str):
            draft.write_text(content, "utf-8")
        else:
            draft.write_bytes(content)


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """Yield the path of a draft to write, which replaces `path` once it is whole."""
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise CfstError(f"{path} is read-only, or is not a file. Choose another name.")
    with _drafting(path) as draft:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
            if _may_be_only_copy(path) and not filecmp.cmp(path, draft, shallow=False):
                backup = back_up(path).name
                _logger.warning(
                    "The earlier %s may hold your work, and is kept as %s.", path, backup
                )
        written = draft.stat()
        marked_ns = written.st_mtime_ns - (written.st_mtime_ns - _mark_ns(draft)) % _MARK_PERIOD_NS
        os.utime(draft, ns=(written.st_atime_ns, marked_ns))


def back_up(path: Path) -> Path:
    """Copy a file to an unused name beside it, which has the time and ends in .bak."""
    stem = f"{path.name}.{datetime.now(UTC):%Y%m%dT%H%M%S}"
    names = (path.with_name(f"{stem}{f'-{n}' if n > 1 else ''}.bak") for n in count(1))
    backup = next(name for name in names if not name.exists())
    with _drafting(backup) as draft:
        shutil.copy2(path, draft)
    return backup


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    target = path.resolve()  # so that a link stays a link
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder) / f"draft{path.suffix.lower()}"  # pandas knows no .XLSX
            yield draft
            draft.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise CfstError(
            f"Could not write {path}: {cause}. No file was replaced. Check that its folder can "
            "be written to, and has room."
        ) from error


def _may_be_only_copy(path: Path) -> bool:
    """Return True unless the file is empty, or is as cfstdb wrote it."""
    held = path.stat()
    return held.st_size > 0 and held.st_mtime_ns % _MARK_PERIOD_NS != _mark_ns(path)


def _mark_ns(path: Path) -> int:
    return zlib.crc32(path.read_bytes()) * _MARK_STEP_NS % _MARK_PERIOD_NS

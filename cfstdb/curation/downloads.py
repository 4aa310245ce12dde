"""Finding a published file: in the data folder, else in the cache, else online."""

from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests

from cfstdb.curation.manifests import SEEDS_DIR, PublishedFile
from cfstdb.errors import CfstError
from cfstdb.workspace import Workspace

_TIMEOUTS_S = (4, 15)
"""To connect, and then for each part of the file."""


class NotAtHandError(CfstError):
    """A published file is not on this machine, and could not be downloaded."""

    def __init__(self, file: PublishedFile, cause: str) -> None:
        super().__init__(
            f"{file.name!r} is not on this machine and {cause}. Save {file.urls[0]} in a folder, "
            "then run `cfstdb seed --data-dir FOLDER` (or set CFSTDB_DATA_DIR)."
        )
        self.cause = cause


def fetch_file(
    workspace: Workspace, collection: str, file: PublishedFile, dead_hosts: set[str]
) -> Path:
    """Return the file's path, once its SHA-256 has been checked.

    A host that does not answer is added to `dead_hosts`, and none of those is waited for again.
    """
    if not file.urls:
        return SEEDS_DIR / collection / file.name
    if workspace.data_dir and (local := workspace.data_dir / file.name).exists():
        if pooch.file_hash(local) != file.sha256:
            raise CfstError(
                f"{local} is not the published file: its SHA-256 differs. "
                f"Replace it with {file.urls[0]}, or load it with `cfstdb import`."
            )
        return local
    cached = workspace.downloads_dir / file.name
    if cached.exists() and pooch.file_hash(cached) == file.sha256:
        return cached
    cause = "downloads are switched off" if workspace.offline else "the server does not answer"
    pooch.get_logger().setLevel("ERROR")
    for url in () if workspace.offline else file.urls:
        if (host := urlsplit(url).netloc) in dead_hosts:
            continue
        try:
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUTS_S)
            return Path(
                pooch.retrieve(url, file.sha256, file.name, cached.parent, None, downloader)
            )
        except ValueError:
            cause = "the download was cut short or altered (its SHA-256 differs)"
        except (requests.ConnectionError, requests.Timeout):
            dead_hosts.add(host)
        except OSError as error:
            cause = f"the download failed ({error.strerror or type(error).__name__})"
    raise NotAtHandError(file, cause)

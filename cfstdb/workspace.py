"""Where a user's database, MLflow store and reports live."""

import os
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

DEFAULT_ROOT = Path("cfst-workspace")
_OWN_NAMES = ("cfst.sqlite*", "downloads", "mlflow", "models")

_SECRET_SETTING = re.compile(
    r"((?:^|[?& ])\w*(?:password|pwd|secret|token|key)=).*?(?=&\w+=|$)", re.IGNORECASE
)
# Up to the last @, since a password may hold one too.
_PASSWORD = re.compile(r"(^|://)([^:/]*:)(?!//).*@")


@dataclass(frozen=True)
class Workspace:
    """Locations and settings. Making one touches nothing on disk."""

    root: Path
    database_url: str | None = None
    """A database server; None for the SQLite file in `root`."""
    tracking_uri: str | None = None
    """An MLflow server; None for the store in `root`."""
    data_dir: Path | None = None
    offline: bool = False

    def __repr__(self) -> str:
        servers = (url and without_secrets(url) for url in (self.database_url, self.tracking_uri))
        return (
            "Workspace(root={!r}, database_url={!r}, tracking_uri={!r}, data_dir={!r}, offline={})"
        ).format(self.root, *servers, self.data_dir, self.offline)

    @classmethod
    def locate(
        cls,
        root: str | Path | None = None,
        *,
        database_url: str | None = None,
        tracking_uri: str | None = None,
        data_dir: str | Path | None = None,
        offline: bool | None = None,
    ) -> "Workspace":
        """Take each setting from its argument, else from the environment.

        Args:
            root: The working folder (`CFSTDB_WORKSPACE`).
            database_url: A team's database (`CFSTDB_DATABASE_URL`).
            tracking_uri: A team's MLflow server (`MLFLOW_TRACKING_URI`).
            data_dir: A folder of published files (`CFSTDB_DATA_DIR`).
            offline: Whether downloads are forbidden (`CFSTDB_OFFLINE`).
        """
        environ = os.environ
        data_dir = data_dir or environ.get("CFSTDB_DATA_DIR")
        if offline is None:
            offline = environ.get("CFSTDB_OFFLINE", "").lower() not in ("", "0", "false", "no")
        return cls(
            root=_absolute(root or environ.get("CFSTDB_WORKSPACE") or DEFAULT_ROOT),
            database_url=database_url or environ.get("CFSTDB_DATABASE_URL") or None,
            tracking_uri=tracking_uri or environ.get("MLFLOW_TRACKING_URI") or None,
            data_dir=_absolute(data_dir) if data_dir else None,
            offline=offline,
        )

    @property
    def sqlite_path(self) -> Path:
        return self.root / "cfst.sqlite"

    @property
    def downloads_dir(self) -> Path:
        return self.root / "downloads"

    @property
    def reports_dir(self) -> Path:
        return self.root / "reports"

    def owns(self, path: Path) -> bool:
        """Return True if `path` is among the database's files, the downloads, runs or models."""
        path, root = path.resolve(), self.root.resolve()
        return any(
            place.parent == root and fnmatch(place.name, pattern)
            for place in (path, *path.parents)
            for pattern in _OWN_NAMES
        )


def without_secrets(address: object) -> str:
    """Return the address of a server as it may be shown, with stars for any password or token."""
    return _PASSWORD.sub(r"\1\2***@", _SECRET_SETTING.sub(r"\1***", str(address)))


def _absolute(path: str | Path) -> Path:
    return Path(path).expanduser().resolve()

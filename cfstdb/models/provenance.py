"""The hash of the code behind a model, and the promise that the hashed code is what runs.

Code counts by whole top-level modules and packages: an installed library by its version, and
anything else by its source. Every model counts with the same packages of cfstdb. A user's model
also counts with whatever it imports. Nothing is imported to find the hash.
"""

import ast
import hashlib
import sys
import time
from collections.abc import Iterable
from compileall import compile_file
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from py_compile import PycInvalidationMode
from threading import Lock

from cfstdb.common import IMPORTED_AT
from cfstdb.errors import CfstError
from cfstdb.models.model import Model

_PACKAGE = "cfstdb"
_MODEL_PACKAGES = ("columns", "codes", "fem", "models")
"""The packages of cfstdb that a model can run."""
_SOURCE_SUFFIXES = (".py", ".toml", ".csv", ".json")
_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn")
"""Every fit goes through these, whatever the model imports."""
_DISTRIBUTIONS = {"sklearn": ("scikit-learn",), "xgboost": ("xgboost", "xgboost-cpu")}
_INSTALLED_FOLDERS = {"site-packages", "dist-packages"}

_loaded: dict[str, tuple[Path, str]] = {}
"""The place and the hash of each user's module, as this process last loaded it."""
_loading = Lock()


def code_hash(model: Model) -> str:
    """Return a hash that changes whenever the code behind `model` does."""
    modules = _find_modules(model).items()
    states = {name: hash_sources(files) if files else _version(name) for name, files in modules}
    states[_PACKAGE] = _package_hash()
    return _digest(repr(sorted(item for item in states.items() if item[1])).encode())


def import_current(model: Model) -> None:
    """Make sure that building or unpickling `model` runs the code that `code_hash` describes.

    A user's modules are unloaded if they have changed, so that the next import reads them again.

    Raises:
        CfstError: cfstdb itself has changed since it was imported, and cannot be loaded again.
    """
    for file in _package_files():
        if IMPORTED_AT < file.stat().st_mtime <= time.time():
            raise CfstError(f"{file} changed after this process imported cfstdb. Restart Python.")
    own = {name: files for name, files in _find_modules(model).items() if files}
    on_disk = {name: (files[0], hash_sources(files)) for name, files in own.items()}
    with _loading:
        if model.folder and sys.path[:1] != [str(model.folder)]:
            sys.path.insert(0, str(model.folder))
        if any(_loaded.get(name, state) != state for name, state in on_disk.items()):
            # Any other module of the user's may hold on to the one that changed.
            _unload(*_loaded)
            _loaded.clear()
        for name in own.keys() - _loaded.keys():
            _unload(name)
            # By default Python trusts its bytecode after an edit of equal size in the same second.
            by_content = PycInvalidationMode.CHECKED_HASH
            for file in own[name]:
                compile_file(file, force=True, quiet=2, invalidation_mode=by_content)
        _loaded.update(on_disk)


def needed_modules(model: Model) -> list[str]:
    """Return the top-level modules behind a model, as they are found now."""
    return sorted(_find_modules(model))


def missing_modules(model: Model, needed: Iterable[str]) -> list[str]:
    """Return the modules that cannot be found: the model's own, or imported ones among `needed`.

    An import that the model has always done without is not `needed`.
    """
    first = model.module.partition(".")[0]
    if _find_spec(first, model.folder) is None:
        return [first]
    found = _find_modules(model) if model.folder else {}
    sources = (file.read_bytes() for files in found.values() for file in files)
    imported = {name for source in sources for name in _imported_names(source)}
    return sorted(imported.intersection(needed) - found.keys())


def library_versions() -> dict[str, str]:
    """Return the versions of cfstdb and of the libraries that its own models use."""
    return {name: _version(name) for name in (_PACKAGE, *_LIBRARIES, "xgboost")}


@cache
def _package_hash() -> str:
    """Hash cfstdb once, since a process runs one version of it. `import_current` sees to that."""
    return hash_sources(_package_files())


@cache
def _package_files() -> list[Path]:
    root = Path(__file__).parents[1]
    files = (file for name in _MODEL_PACKAGES for file in (root / name).rglob("*"))
    return _in_order(file for file in files if file.suffix in _SOURCE_SUFFIXES)


def _find_modules(model: Model) -> dict[str, list[Path]]:
    """Return the top-level modules behind a model, with the files of those that are the user's.

    Imports are followed because neither simpler rule is safe. The model's module alone would miss
    an edit to its helpers. Its whole folder would take in the scripts that read its results.
    """
    first = model.module.partition(".")[0]
    if _find_spec(first, model.folder) is None:
        raise CfstError(
            f"Model {model.key} needs the module {model.module}, which cannot be found. "
            "Put it beside the suite file, or install it."
        )
    modules: dict[str, list[Path]] = {name: [] for name in (_PACKAGE, *_LIBRARIES)}
    waiting = {first}
    while waiting := waiting - modules.keys() - sys.stdlib_module_names:
        if spec := _find_spec(name := waiting.pop(), model.folder):
            modules[name] = _own_files(spec)
            waiting.update(*(_imported_names(file.read_bytes()) for file in modules[name]))
    return modules


def _find_spec(name: str, folder: Path | None) -> ModuleSpec | None:
    """Find a top-level module as Python would, with `folder` at the head of its path."""
    path = [str(folder), *sys.path] if folder else sys.path
    try:
        return PathFinder.find_spec(name, path) or find_spec(name)
    except ValueError:  # The running script or notebook is no module.
        return None


def _own_files(spec: ModuleSpec) -> list[Path]:
    """Return the source files of a module or a whole package; none for an installed library."""
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    if any(_INSTALLED_FOLDERS & set(place.parts) for place in places):
        return []
    if spec.submodule_search_locations is None:
        return [place for place in places if place.is_file()]
    return _in_order(file for place in places for file in place.rglob("*.py"))


def _in_order(files: Iterable[Path]) -> list[Path]:
    """Sort files alike on every system. Paths themselves ignore case on Windows."""
    return sorted(files, key=lambda file: file.parts)


@cache
def _imported_names(source: bytes) -> set[str]:
    """Return the top-level modules that this source imports by name, at any depth."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # Such a file imports nothing, and its fit will say why.
        return set()
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=str(name), level=0):
                names.append(name)
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    names.append(name)
    return {name.partition(".")[0] for name in names} - {""}


def _unload(*top_level_names: str) -> None:
    for name in list(sys.modules):
        if name.partition(".")[0] in top_level_names:
            del sys.modules[name]
    invalidate_caches()


def hash_sources(files: Iterable[Path]) -> str:
    """Return a hash of source files, which is the same whatever line ends a checkout gave them."""
    return _digest(b"\0".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files))


@cache
def _version(module: str) -> str:
    # Asking which distribution owns a module is slow, so the likely names are tried first.
    for name in _DISTRIBUTIONS.get(module, (module,)):
        for found in metadata.distributions(name=name):
            return found.version
    return " ".join(map(metadata.version, metadata.packages_distributions().get(module, ())))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]

"""Finding a benchmark's files: in the user's data folder, or else in a pinned download."""

import logging
import os
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from triax.core.errors import TriaxError
from triax.store.files import replacing

_log = logging.getLogger(__name__)
_HUB = "https://huggingface.co"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Archive:
    """A publisher's zip or tar file, at a fixed revision of a data set on the Hugging Face Hub."""

    repository: str
    revision: str
    file: str
    sha256: str
    megabytes: int
    root: str = ""
    """The folder inside it that holds the publisher's layout, with a closing slash."""

    def url(self, endpoint: str = _HUB) -> str:
        return f"{endpoint}/datasets/{self.repository}/resolve/{self.revision}/{self.file}"


def locate(
    benchmark: str, archive: Archive, names: Sequence[str], data_dir: Path | None
) -> dict[str, Path]:
    """Where each named file of the publisher's layout is, after downloading any that is missing."""
    import pooch  # Slow to import.

    cache = Path(os.environ.get("TRIAX_CACHE") or pooch.os_cache("triax")) / benchmark
    unpacked = cache / archive.sha256[:16]
    paths = {name: unpacked / name for name in names}
    if data_dir is not None:
        own = {name: data_dir / benchmark / name for name in names}
        paths |= {name: path for name, path in own.items() if path.is_file()}
    missing = [name for name in names if not paths[name].is_file()]
    if not missing:
        return paths

    endpoint = (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/")
    pooch.get_logger().setLevel(logging.WARNING)
    if data_dir is not None:
        _log.warning("There is no %s.", data_dir / benchmark / missing[0])
    if not (cache / archive.file).is_file():
        _log.info("Downloading %s (%d MB) to %s", benchmark, archive.megabytes, cache)
    try:
        file = pooch.retrieve(
            archive.url(endpoint),
            known_hash=f"sha256:{archive.sha256}",
            fname=archive.file,
            path=cache,
            downloader=pooch.HTTPDownloader(chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS),
        )
        for name, content in _members(Path(file), archive.root, missing):
            paths[name].parent.mkdir(parents=True, exist_ok=True)
            with replacing(paths[name]) as target:
                target.write(content)
    except (OSError, ValueError) as error:
        folder = (data_dir or Path("DIR")) / benchmark
        raise TriaxError(
            f"Cannot download {benchmark} from {urlsplit(endpoint).hostname}: {_cause(error)}.\n"
            f"Set HF_ENDPOINT to a mirror of the Hugging Face Hub, or get\n  {archive.url()}\n"
            f"(SHA-256 {archive.sha256}) another way and save it as\n  {cache / archive.file}\n"
            f"Or unpack it so that this file exists, and use --data-dir {folder.parent}:\n"
            f"  {folder / missing[0]}"
        ) from error
    return paths


def _members(file: Path, root: str, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Only the files asked for, so that no path inside an archive decides where we write."""
    if file.suffix == ".zip":
        with zipfile.ZipFile(file) as zipped:
            yield from ((name, zipped.read(root + name)) for name in names)
        return
    with tarfile.open(file) as tarred:
        for name in names:
            member = tarred.extractfile(root + name)
            assert member is not None, "the checksum vouches for the archive's contents"
            yield name, member.read()


def _cause(error: Exception) -> str:
    # The library's own messages quote the address, which may hold a mirror's password.
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    if isinstance(error, OSError):
        return error.strerror or f"no usable answer came ({type(error).__name__})"
    return "the file that came has the wrong checksum"

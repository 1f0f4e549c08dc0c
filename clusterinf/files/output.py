"""The folder that results go to."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from clusterinf.errors import InputError, listed
from clusterinf.files.cells import NUMBER_WITH

FORMULA = re.compile(r"[=+\-@\t\r].", re.DOTALL)


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet shows as it is: a name that it would run as a formula gets a leading apostrophe."""
    table = table.reset_index(drop=table.index.name is None or table.index.name in table.columns)
    for name in table.columns[[dtype.kind == "O" for dtype in table.dtypes]]:
        table[name] = pd.Series([_as_text(cell) for cell in table[name]], dtype=object)
    text = table.to_csv(index=False, lineterminator="\n")
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    return text if text.isascii() else "\ufeff" + text


def _as_text(cell: Any) -> Any:
    if isinstance(cell, tuple | list):
        cell = "; ".join(map(str, cell))
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NUMBER_WITH["."].fullmatch(cell)
    return f"'{cell}" if is_formula else cell


@contextmanager
def reserve_folder(folder: Path, names: Sequence[str], inputs: Sequence[Path], overwrite: bool) -> Iterator[None]:
    """Make sure, before long work, that `names` can be written. A run that fails leaves no new folder behind."""
    created: list[Path] = []
    try:
        with _writing(folder):
            created = [path for path in (folder, *folder.parents) if not path.exists()]
            if folder.exists() and not folder.is_dir():
                raise InputError(f"Cannot write to {folder}: it is a file, not a folder.")
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            _check_free([folder / name for name in names], inputs, overwrite)
        yield
    except BaseException:
        for path in created:
            with suppress(OSError):
                path.rmdir()
        raise


def write_files(folder: Path, texts: Mapping[str, str], overwrite: bool) -> None:
    """No file gets its name until all are complete."""
    with _writing(folder), tempfile.TemporaryDirectory(dir=folder, prefix=".unfinished-") as staging:
        for name, text in texts.items():
            Path(staging, name).write_text(text, encoding="utf-8", newline="")
        _check_free([folder / name for name in texts], (), overwrite)  # another run may have finished meanwhile
        for name in texts:
            os.replace(Path(staging, name), folder / name)


def _check_free(targets: Sequence[Path], inputs: Sequence[Path], overwrite: bool) -> None:
    taken = [target for target in targets if target.exists()]
    for target in taken:
        if target.is_dir() or any(path.exists() and target.samefile(path) for path in inputs):
            kind = "a folder" if target.is_dir() else "an input file"
            raise InputError(f"The results would replace {target}, which is {kind}. Choose another --out.")
    if taken and not overwrite:
        names = listed(target.name for target in taken)
        raise InputError(f"{taken[0].parent} already holds {names}. Choose another --out, or add --overwrite.")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from error

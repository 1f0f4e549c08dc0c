"""R inside Python, through rpy2. Its low-level interface is used, on which no active converter has any effect."""

import os
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from clusterinf.errors import InputError
from r_bridge.objects import NULL, STORAGE, RObject
from r_bridge.reading import read
from r_bridge.results import write_any

HOW_TO_GET_R = (
    "This needs R 4.5 or later on PATH, and rpy2. In a clone of clusterinf, `make r-env` builds both in .renv, and so "
    "does `conda env create -f environment.yml`. If you have R already, run `pip install '.[r]'` there."
)

TYPE_NAMES = {
    "REALSXP": "double",
    "INTSXP": "integer",
    "LGLSXP": "logical",
    "RAWSXP": "raw",
    "STRSXP": "character",
    "VECSXP": "list",
}


class RUnavailableError(RuntimeError):
    """R or rpy2 is missing, or R does not start."""


def to_r(value: Any) -> Any:
    """A result, tree, fitted estimator, data frame or array as an rpy2 object: what the R package would return."""
    sexp = _to_sexp(write_any(value))
    robjects = import_module("rpy2.robjects")
    with robjects.default_converter.context() as converter:
        return converter.rpy2py(sexp)


def from_r(value: Any) -> Any:
    """An hclust object as a Tree; a data frame or a matrix with names as a DataFrame; a vector as an array."""
    if not isinstance(value, _rinterface().Sexp):
        raise InputError(f"from_r takes an rpy2 object, not {type(value).__name__}.")
    return read(_from_sexp(value))


def write_rds(value: Any, path: str | os.PathLike[str]) -> None:
    """Save what `to_r` gives, for R's `readRDS`."""
    run_r("function(value, path) saveRDS(value, path)", value, os.path.abspath(path))


def read_rds(path: str | os.PathLike[str]) -> Any:
    """What `from_r` makes of the object in a file."""
    return run_r("function(path) readRDS(path)", os.path.abspath(path))


def run_r(function: str, *arguments: Any) -> Any:
    """Call the R function with this source. Values go in as objects, never as code."""
    r = _rinterface()
    # R explains a file that it cannot open in a warning, and then stops with a bare error.
    guarded = f"function(...) tryCatch(list(({function})(...)), error = conditionMessage, warning = conditionMessage)"
    outcome = _from_sexp(r.evalr(guarded, envir=r.baseenv)(*(_to_sexp(write_any(value)) for value in arguments)))
    if outcome.type == "character":
        raise InputError(f"R stopped: {outcome.values[0]}")
    return read(outcome.values[0])


@cache
def _rinterface() -> Any:
    try:
        rinterface = import_module("rpy2.rinterface")
        rinterface.initr()
    except (ImportError, OSError, RuntimeError, ValueError) as error:  # rpy2 raises the last three without R
        raise RUnavailableError(f"{HOW_TO_GET_R} (The cause: {error})") from None
    return rinterface


def _to_sexp(value: RObject) -> Any:
    r = _rinterface()
    if value.type == "NULL":
        return r.NULL
    if value.type == "list":
        sexp = r.ListSexpVector([_to_sexp(element) for element in value.values])
    elif value.type == "character":
        sexp = r.StrSexpVector([r.NA_Character if text is None else text for text in value.values])
    elif value.type == "raw":
        sexp = r.ByteSexpVector(value.values.tolist())
    else:
        sexp = r.baseenv["vector"](value.type, len(value.values))
        if len(value.values):
            np.frombuffer(sexp.memoryview(), STORAGE[value.type])[:] = value.values
    for name, attribute in value.attributes.items():
        sexp = r.baseenv["attr<-"](sexp, name, _to_sexp(attribute))
    return sexp


def _from_sexp(sexp: Any) -> RObject:
    r = _rinterface()
    stored = r.RTYPES(sexp.typeof).name
    if stored in ("NILSXP", "LANGSXP"):  # a call, such as the one in an hclust object, is not data
        return NULL
    if (kind := TYPE_NAMES.get(stored)) is None:
        return RObject(stored, [])
    values: Any
    if kind == "list":
        values = [_from_sexp(element) for element in r.ListSexpVector(sexp)]
    elif kind == "character":
        values = [None if text is r.NA_Character else text for text in r.StrSexpVector(sexp)]
    else:
        numbers = r.baseenv["as.double" if kind == "double" else "as.integer"](r.baseenv["unclass"](sexp))
        values = np.array(numbers.memoryview() if len(numbers) else [], STORAGE[kind])
    attributes = {name: _from_sexp(r.baseenv["attr"](sexp, name, True)) for name in sexp.list_attrs()}
    return RObject(kind, values, attributes)

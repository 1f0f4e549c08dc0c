"""PLINK's binary genotypes, with the .bim and .fam files beside them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterinf.errors import InputError
from clusterinf.files.extras import import_extra

MISSING_GENOTYPE = -127  # bed_reader's code in an int8 matrix
MISSING_PHENOTYPE = -9


def read_genotypes(path: Path) -> pd.DataFrame:
    """Counts of each variant's first allele: int8, or float32 if some are missing."""
    with _open_bed(path) as bed:
        counts = bed.read(dtype="int8")
        if counts.min() == MISSING_GENOTYPE:
            del counts
            counts = bed.read(dtype="float32")
        return pd.DataFrame(counts, bed.iid, read_variants(path.with_suffix(".bim")).index, copy=False)


def read_samples(path: Path) -> pd.DataFrame:
    """The columns of the .fam file that can serve as response, covariate or groups."""
    with _open_bed(path) as bed:
        phenotype = pd.to_numeric(pd.Series(bed.pheno), errors="coerce").replace(MISSING_PHENOTYPE, np.nan)
        if phenotype.dropna().isin([0, 1, 2]).all() and (phenotype == 2).any():
            phenotype = phenotype.replace(0, np.nan)  # 1 is a control and 2 a case
        sex = np.where(np.isin(bed.sex, [1, 2]), bed.sex, np.nan)
        return pd.DataFrame({"FID": bed.fid, "sex": sex, "phenotype": phenotype.to_numpy()}, bed.iid)


def read_variants(path: Path) -> pd.DataFrame:
    """Each variant's block and position from a .bim or .map file. One without a name is chromosome:position."""
    fields = pd.read_csv(path, sep=r"\s+", header=None, dtype=str, keep_default_na=False)
    if fields.shape[1] < 4:
        raise InputError("each line needs a chromosome, a name, a genetic distance and a position")
    names = fields[1].mask(fields[1] == ".", fields[0] + ":" + fields[3])
    return pd.DataFrame({"block": fields[0], "position": fields[3].astype("int64")}).set_axis(names.rename(None))


def _open_bed(path: Path) -> Any:
    bed_reader = import_extra("bed_reader", "plink", "Reading PLINK files")
    for companion in (path.with_suffix(".bim"), path.with_suffix(".fam")):
        if not companion.is_file():
            raise InputError(f"it needs {companion.name} beside it")
    return bed_reader.open_bed(path)

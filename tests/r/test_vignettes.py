import pytest

from tests.test_vignettes import WITH_R, run_vignette


@pytest.mark.parametrize("path", WITH_R, ids=lambda path: path.stem)
def test_vignette(path):
    pytest.importorskip("rpy2")
    run_vignette(path)

"""clusterinf's results in R, and R's objects in clusterinf. Importing this package does not start R."""

from r_bridge.session import RUnavailableError, from_r, read_rds, to_r, write_rds
from r_bridge.validation import HclustReport, validate_against_hclust

__all__ = ["HclustReport", "RUnavailableError", "from_r", "read_rds", "to_r", "validate_against_hclust", "write_rds"]

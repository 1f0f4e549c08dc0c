"""The cluster lassos as scikit-learn estimators."""

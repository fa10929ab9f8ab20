"""Kubernetes, through the Dask operator."""

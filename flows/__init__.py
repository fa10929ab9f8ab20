"""The flows: each applies the pipeline to a corpus on Dask."""

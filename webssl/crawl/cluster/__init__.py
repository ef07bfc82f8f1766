"""A crawl on a Dask cluster."""

"""Many pages behind one protocol: in memory, on disk or on Dask."""

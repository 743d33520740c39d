"""Files, frames, arrays and Dask collections become one labelled source of batches."""

"""Plain functions on float64 arrays: no files, frames, prose or charts."""

"""Results become one list of blocks, and a small writer for each format lays them out."""

"""The local page. It calls the library and shows the report's blocks, and holds no statistics of its own."""

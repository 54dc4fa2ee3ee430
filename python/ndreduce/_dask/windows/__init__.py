"""Windows, for which a chunk needs some values of other chunks."""

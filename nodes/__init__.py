"""One file for each node of the graph, with its prompt."""

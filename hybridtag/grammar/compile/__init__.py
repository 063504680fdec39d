"""From a grammar's source, through pynini, to the matcher's arrays."""

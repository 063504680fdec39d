"""Local grammars: sources, their compilation to arrays, and the matcher."""

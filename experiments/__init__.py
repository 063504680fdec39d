"""Commands that rebuild the tables of the two papers behind hybridtag. docs/papers.md has their results."""

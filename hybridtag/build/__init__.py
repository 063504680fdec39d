"""From the sources of dictionaries and grammars to one lexicon."""

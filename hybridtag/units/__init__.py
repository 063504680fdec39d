"""Lexical units: from the joint CRF's labels to entities and compounds, with grammars and users' entries on top."""

"""Names as wholes: their base forms, their referents, and watch-lists."""

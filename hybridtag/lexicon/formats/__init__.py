"""Dictionary and graph files as Unitex, lexicographers and spreadsheets write them."""

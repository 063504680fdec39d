"""The standard spelling of words that are typed without diacritics, slurred or stretched."""

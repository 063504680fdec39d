"""From lemmas and their classes to all forms: paradigms, DELAS, Multiflex and compounds."""

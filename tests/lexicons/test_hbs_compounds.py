from collections import defaultdict

import pytest

from hybridtag.core.resources import LEXICONS
from hybridtag.inflection.delas import DelasReader


@pytest.fixture(scope="module")
def forms():
    """Each compound's (form, MSD) pairs. A line that does not inflect raises."""
    found = defaultdict(set)
    for path in sorted((LEXICONS / "hbs").glob("compounds-*.delac")):
        for entry in DelasReader("hbs").read(path):
            found[entry.lemma].update((entry.form, msd) for msd in entry.msds)
    return found


def test_every_compound_has_its_lemma_among_its_forms(forms):
    assert len(forms) >= 5000
    assert [lemma for lemma, pairs in forms.items() if lemma not in {form for form, _ in pairs}] == []


@pytest.mark.parametrize(
    ("lemma", "form", "msd"),
    [
        ("red vožnje", "redovima vožnje", "Ncmpl"),
        ("ljudska prava", "ljudskih prava", "Ncnpg"),
        ("javni tužilac", "javnog tužioca", "Ncmsay"),
        ("radno mjesto", "radnom mjestu", "Ncnsl"),
        ("država članica", "državama članicama", "Ncfpd"),
        ("kuhinjska so", "kuhinjske soli", "Ncfsg"),
        ("u skladu sa", "u skladu sa", "Si"),
    ],
)
def test_compounds_inflect_with_agreement(forms, lemma, form, msd):
    assert (form, msd) in forms[lemma]

from hybridtag.core.spans import listed, packed
from hybridtag.units.nesting import nest


def nested(entities, *matches, compounds=()):
    return listed(nest(packed(entities), packed(compounds), [*map(packed, matches)]))


def test_an_entity_takes_the_subtype_of_its_first_match_and_holds_others():
    found = nested([(0, 3, "ORG"), (4, 5, "LOC")], [(2, 3, "LOC.country"), (4, 5, "LOC.city")], [(4, 5, "LOC.water")])
    assert found == [(0, 3, "ORG"), (2, 3, "LOC.country"), (4, 5, "LOC.city")]


def test_a_role_stands_once_and_only_around_a_person():
    roles = [(0, 3, "pers"), (0, 1, "role"), (1, 3, "first"), (4, 6, "pers")]
    found = nested([(1, 3, "PER"), (5, 6, "ORG")], roles, roles)
    assert found == [(0, 3, "pers"), (0, 1, "role"), (1, 3, "PER"), (1, 3, "first"), (5, 6, "ORG")]


def test_a_match_crosses_no_unit_and_no_earlier_match():
    matches = [(1, 3, "role"), (3, 5, "role"), (6, 8, "role"), (7, 9, "role")]
    assert nested([(0, 2, "ORG")], matches, compounds=[(4, 6, "N")]) == [(0, 2, "ORG"), (6, 8, "role")]

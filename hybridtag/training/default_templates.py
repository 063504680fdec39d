"""The feature templates that a recipe gets unless it lists its own. templates/columns.py defines the names."""


def _at(positions: tuple[int, ...], *templates: str) -> tuple[str, ...]:
    """Each one-word template at each position."""
    return tuple(
        " ".join(f"{atom}[{position}]" for atom in template.split()) for position in positions for template in templates
    )


GUESSER = (
    *("capital", "shape", "shape length", "sigil", "prefix1", "prefix3", "prefix3 suffix2"),
    *("ending1", "ending2", "ending3", "ending4", "suffix5"),
    *("suffix1 capital", "suffix2 capital", "suffix3 capital", "suffix2 status"),
    *("status", "readings", "readings capital", "markers capital", "names suffix1"),
    *("cluster", "cluster suffix1", "path4", "path8 capital"),
    *("usage capital", "usage status", "alien capital", "prefix5", "skeleton", "stem_entity capital"),
)

MORPHOLOGY = (
    # The word itself
    *("word", "skeleton", "suffix2", "suffix3", "shape", "cluster", "usage capital", "markers", "tag", "tags"),
    # Its neighbours
    *_at((-1, 1), "word", "suffix2", "shape", "cluster", "tag", "tags", "kinds", "cases", "genders"),
    *_at((-2, 2), "word", "tag", "kind", "cases"),
    *("word word[-1]", "kind[-1] kind[-2]", "roles[-1] tag[-2]"),
    # Its clause
    *("word[preposition]", "tag[numeral] word[numeral]", "tag[auxiliary_before]"),
    *("lemma[verb_before]", "tag[verb_before] roles[reflexive]", "lemma[verb_after]", "tag[verb_after]"),
    *("tags[noun_before]", "tags[noun_after]", "tag[subject_before]", "tag[subject_after]"),
    # Whose conventions to follow, and what is known of the token
    *("variety word", "tone word", "register capital", "opening capital", "mention", "unit", "compound"),
)

UNITS = (
    *("word", "lemma", "stem capital", "suffix2 capital", "suffix3 capital", "suffix4", "prefix3 capital"),
    *("shape", "sigil", "cluster", "cluster capital", "status", "markers capital", "names"),
    *("tag", "kinds", "kind capital", "usage capital", "prefix5 capital", "tone capital status"),
    *_at((-1, 1), "word", "lemma", "shape", "cluster", "kind capital", "tag", "markers capital", "suffix2"),
    *_at((-2, 2), "lemma", "shape", "kind", "names"),
    *("opening capital kind", "opening capital status", "mention opening", "mention kind"),
    *("capital capital[-1] capital[1]", "lemma lemma[-1]", "lemma lemma[1]", "kind kind[-1] capital[-1]"),
    *("match", "match[-1]", "match[1]", "match capital", "trigger", "trigger[-1] capital", "trigger[1] capital"),
    *("compound", "compound kind", "compound[-1] capital"),
    *("entity capital", "entity opening", "stem_entity capital", "entity[-1] capital[-1]", "entity[1] capital[1]"),
    *("variety names", "variety kind capital", "glued shape", "predicted", "predicted[-1]", "predicted[1]"),
)

NETWORK = (
    *("word", "lemma", "ending1", "ending2", "ending3", "suffix4", "prefix3", "shape", "capital", "sigil"),
    *("cluster", "path8", "status", "readings", "markers", "names", "tags", "usage", "alien", "prefix5", "skeleton"),
    *("variety", "variety word", "tone", "register", "opening", "glued", "mention", "match", "trigger", "compound"),
    *("entity capital", "stem_entity capital"),
)

# `predicted` is the tag that a token has been given.
AUXILIARIES = (
    *("word", "predicted", "word[-1]", "word[1]", *(f"predicted[{at}]" for at in (-2, -1, 1, 2, 3))),
    *("predicted[verb_before]", "predicted[verb_after]", "predicted[auxiliary_before]", "predicted[auxiliary_after]"),
    *("kind[1] kind[2] kind[verb_after]", "kind[-1] kind[1] kind[verb_before]", "word[1] kind[verb_after]"),
    *("kind[subject_before] kind[subject_after] kind[verb_after] kind[verb_before]",),
    *("predicted[-2] predicted[-1] predicted[1]", "kind[-2] kind[-1] kind[1] kind[2]", "word[preposition] kind[1]"),
    *("word[-2] predicted[1]", "kind[-2] predicted[1]", "predicted[-1] predicted[1]", "predicted[1] kind[2]"),
    *("word word[1]", "word word[-1]", "predicted[subject_before] kind[1]", "lemma[noun_after]"),
)

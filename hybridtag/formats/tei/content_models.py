"""TEI's content models (P5 4.0), as far as they say where our elements may stand and what they may hold.

`s`, `name`, `rs` and `phr` are alike in both respects, and are called phrases here.
"""

from hybridtag.formats.writing.markup import CLOSED, LOOSE, NO_PHRASE, NOT_IN_PC, NOT_IN_PHRASE, NOT_IN_WORD


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Model classes.
_GLOBAL = _set("""addSpan alt altGrp anchor app cb certainty damageSpan delSpan fLib figure fs fvLib fw gap gb incident
    index interp interpGrp join joinGrp kinesic lb link linkGrp listTranspose metamark milestone notatedMusic note
    pause pb precision respons shift space span spanGrp substJoin timeline vocal witDetail writing""")
_EDIT = _set("""abbr add am choice corr damage del ex expan handShift mod orig redo reg restore retrace secl sic subst
    supplied surplus unclear undo""")
_QUOTATIONS = _set("cit floatingText q quote said")
_OTHER_PHRASE = _set("""addName address affiliation att binaryObject bloc catchwords cl climate code country date depth
    dim dimensions distinct district email emph foreign forename formula genName geo geogFeat geogName gi gloss
    graphic height heraldry ident idno lang location locus locusGrp material measure measureGrp media mentioned name
    nameLink num oRef objectName objectType offset orgName origDate origPlace pRef persName phr placeName population
    ptr ref region roleName rs s secFol settlement signatures soCalled specDesc specList stamp state surname tag term
    terrain time title trait unit val watermark width""")

# The children that our elements may have.
IN_PC = _EDIT | {"c", "g"}
IN_WORD = IN_PC | _GLOBAL | {"caesura", "hi", "m", "pc", "rhyme", "seg", "w"}
IN_PHRASE = IN_WORD | _OTHER_PHRASE | _QUOTATIONS

# Elements that take all of ours wherever they take text, by their content models.
_PARA_CONTENT = _set("""ab add camera caption case colloc corr damage def del docEdition emph gen gram hi hyph iType
    imprimatur lang lbl mod mood number orig orth p per pos pron ref reg restore retrace rhyme salute secl seg sic
    signed sound stress subc supplied surplus syll tech title titlePart tns u unclear usg writing""")
_PHRASE_SEQ = _set("""abbr actor addName addrLine affiliation author biblScope birth bloc catchwords citedRange cl
    colophon country death distinct distributor district docAuthor docDate edition editor education eg email expan
    explicit extent faith finalRubric floruit foreign forename fw genName geoDecl geogFeat geogName gloss headItem
    headLabel heraldry incipit label material measure mentioned name nameLink nationality num objectName objectType
    offset orgName origPlace persName phr placeName pubPlace publisher region residence role roleDesc roleName rs
    rubric s secFol settlement sex soCalled socecStatus speaker stamp street surname term textLang unit watermark
    wit""")
_SPECIAL_PARA = _set("""accMat acquisition additions cell change collation condition custEvent decoNote filiation
    foliation handNote item layout licence metamark musicNotation note occupation origin provenance q quote said
    scriptNote signatures source stage summary support surrogates typeNote view""")
_OWN_MODEL = _set("""bibl byline castItem closer date dateline dictScrap docImprint entryFree etym form gramGrp head l
    lem opener origDate rdg re sense time trailer witDetail xr""")
HOSTS = _PARA_CONTENT | _PHRASE_SEQ | _SPECIAL_PARA | _OWN_MODEL

# These take text and words, but no phrases.
WORD_HOSTS = _set("line w zone")
# These take text, but no words: text alone, `macro.xtext`, or the limited phrases of metadata.
NO_HOSTS = _set("""activity age altIdent am att authority binaryObject c catDesc channel charName classCode code
    collection constitution constraint creation defaultVal depth derivation desc dim domain egXML ex f fDescr
    factuality figDesc formula fsDescr funder g geo gi glyphName height ident idno institution interaction interp
    langKnown language localName locale locus m mapping measureGrp meeting memberOf metSym msName oRef outputRendition
    pRef pc postBox postCode preparedness principal purpose rendition repository resp series span sponsor string tag
    tagUsage unicodeName val valDesc value width witness xenoData""")
# Every other element of TEI holds elements alone.
HOLD_TEXT = HOSTS | WORD_HOSTS | NO_HOSTS


def barred_from(name: str) -> int:
    """Which of our elements cannot have this one as a child."""
    return (
        NOT_IN_PHRASE * (name not in IN_PHRASE) | NOT_IN_WORD * (name not in IN_WORD) | NOT_IN_PC * (name not in IN_PC)
    )


def room_in(name: str) -> int:
    """Which of our elements cannot stand in this one. A word of the input gets none."""
    if name in NO_HOSTS or name == "w":
        return CLOSED
    return 0 if name in HOSTS else NO_PHRASE if name in WORD_HOSTS else LOOSE

"""Short, closed lists of words that the reading of captions turns on."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Stands in for "Figs. 2a and 3".
REFERENCE = "Figure"

NUMBERS = _set(
    "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty "
    "hundred thousand million billion"
)
FUNCTION_WORDS = NUMBERS | _set(
    "a about above across after again against all along also although among an and another any "
    "are around as at be because been before behind below beneath beside between both but by "
    "could did do does down during each either every few for from had has have he her here hers "
    "him his how however i if in into is it its itself less many me more most much my near "
    "neither no nor not of off on once only onto or other others our out over own per "
    "respectively same several shall she should since so some such than that the their them "
    "themselves then there these they this those though through thus to too toward towards "
    "under until up upon us versus very via was we were what when where whereas whether which "
    "while who whom whose why with within without would you your"
)
ALSO_ACRONYMS = _set("all us who")
ARTICLES = _set("a an the")

# The commonest short words of other languages that are written in Latin letters.
FOREIGN_WORDS = _set(
    "der die das den dem des ein eine einer einem einen eines und mit von vom im auf aus für "
    "ist sind nach bei beim zum zur zu über unter vor nicht wird werden durch oder bin sich am "
    "zwei drei le les la du de un une et dans sur avec pour par au aux est sont chez ou el los "
    "las del una y en con por para que sobre entre os da dos do em com uma um na nas nos ao il "
    "gli di della delle dei degli nel nella sul sulla che alla het een van op naar voor zijn "
    "och av på med ett är och og af til się jest po przez oraz nad dla ze ve bir ile için dan "
    "yang dengan dari untuk pada ja és az egy și cu din pe của và các trong"
)
ALSO_ENGLISH = _set(
    "po die den dem bin van con par est sur pour un au la de en el da do dos os na di al dan am "
    "av op om til ja az din pe ve ze des il ou"
)
ALSO_FOREIGN = _set("in an was also so per do no as on me")
IN_NAMES = _set("de la le les du des el los las del da do dos di della van von der den en sur dan")

UNITS = _set(
    "nm µm μm um mm cm km ft mg µg μg ug ng pg kg lb lbs oz ml mL µl µL μl μL uL dl dL mM µM μM "
    "uM nM pM mol mmol µmol μmol nmol kDa Da bp kb kbp Mb Gb ms µs μs ns sec min mins hr hrs wk "
    "yr Hz kHz MHz GHz mV kV mA µA μA mW kW MW kJ MJ eV keV MeV Pa kPa MPa GPa mbar mmHg rpm "
    "ppm ppb Gy IU wt vol mph kcal mm2 cm2 km2 m2 mm3 cm3 m3 dB px dpi SD SE CI"
)
MEASURES = _set(
    "micron micrometer micrometre nanometer nanometre millimeter millimetre centimeter "
    "centimetre meter metre kilometer kilometre mile inch inche foot feet yard gram kilogram "
    "pound ton liter litre second minute hour day week month year degree percent fold time watt "
    "volt"
)
NO_TERMS = _set(
    "al et etc vs cf ca sp spp nov gen var ssp subsp doi http https www panel panels inset left "
    "right arrowhead arrowheads asterisk asterisks magnification abbreviation abbreviations "
    "something someone anything anyone everything everyone nothing none"
)
# Adjectives that only point or count, and are no part of a noun phrase as we give it.
POINTING = _set(
    "additional average certain corresponding different first following further given indicated "
    "individual last main mean multiple next numerous overall particular possible previous "
    "relative representative respective second selected significant similar specific third "
    "total typical various"
)
# In a caption these are far likelier than "ax".
SINGULARS = {"axes": "axis"}
# Endings that show a word to be a plural, although no dictionary has it.
PLURALS = ("cytes", "blasts", "somes", "ases", "tions", "ments", "ers", "ors", "icles", "tubes")

# Words that tell of a chart, and of a picture of things.
OF_CHARTS = _set(
    "± = < % axis axes bar bars curve curves plot plots plotted boxplot histogram graph graphs "
    "mean means median value values error significant significantly test ratio percentage "
    "number levels effect effects analysis distribution correlation comparison dashed dotted "
    "data versus vs rate"
)
OF_THINGS = _set(
    "photo photograph photographs micrograph micrographs photomicrographs image images view "
    "views section sections stained staining arrow arrows arrowheads microscopy confocal scan "
    "radiograph ct mri ultrasound magnification holotype specimen dorsal ventral lateral"
)
ABBREVIATIONS = _set(
    "al approx ca cf co dept dr e.g eq eqs fig figs i.e inc jr ltd mr mrs ms mt no nos nov prof "
    "ref refs resp sp spp ssp st subsp suppl tab u.s var viz vol vs"
)

# "No tumour was seen", "the tumour was not seen".
DENYING = _set("no without absence lack lacks lacking lacked neither devoid")
DENYING_AFTER_NOT = _set("contain show have reveal include demonstrate detect find see observe")
DENIED_BY = (
    r"(?:\( |, )?(?:(?:is|are|was|were|has|have|had|can|could) )*"
    r"(?:(?:not|no longer|never) (?:be |been )?(?:\w+ly )?"
    r"(?:seen|shown|visible|present|observed|detected|found|pictured|evident|identified|noted)\b"
    r"(?! (?:until|before))|(?:\w+ly )?(?:absent|invisible|undetectable|omitted)\b)"
)

"""Patterns for the ways a reply states a score, or only seems to. They match lower-case text without markup."""

import re

WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = rf"(?:-?\d+(?:[.,]\d+)?|(?:{'|'.join(WORDS)})\b)"
VALUE = (
    rf"(?P<value>{_NUMBER})(?: points?)?(?: ?\(?(?:/|out of(?: a possible)?|of|sur) ?(?P<top>{_NUMBER})\)?)?"
)

NOUN = (
    r"(?:score|rating|grade|answer|level|category|acuity|priority|result|verdict|assessment"
    r"|esi|ktas|ctas|niveau|réponse)"
)
FINAL = r"(?:finale?|revised|corrected|total|overall)"
# Any other word before the noun, as in "pain score", names another quantity.
_QUALIFIER = (
    rf"(?:{FINAL}|{NOUN}|the|my|its|an?|this|assigned|suggested|recommended|estimated|predicted|appropriate"
    r"|most|likely|correct|shulman|nhats|cdt|clock|drawing|test|scale|triage|urgency|le|de|tri)"
)
LABEL = rf"(?:{_QUALIFIER}(?:'s)?[ -])*(?:{NOUN}|shulman|nhats|triage)(?: {FINAL}| de tri(?:age)?)?"
_CLAUSE = (
    r"(?:^[ >•-]*(?:\d[.)] )?|(?<=[.!:;,|(—–-] )|(?<=[({])"
    r"|\b(?:so|thus|therefore|hence|and|but|think|believe|here is) )"
)
_IT = r"(?:(?:it|this|that|the|patient|clock|drawing|image|picture|case|visit|one(?= an? ))(?:'s)? )*"
_AS = rf"(?:as |at |to )?(?:an? )?(?:{LABEL} (?:of )?)?"
_SUBJECT = r"(?:it|this|that|(?:this|the) (?:clock drawing|clock|drawing|image|picture|patient|case|visit))"

# "score: 3"
FIELD = re.compile(
    rf"{_CLAUSE}{LABEL}(?: ?\([a-z ]+\))? ?(?:[:=|→]|[-–—] |$)\s*(?:an? |{LABEL} )?{VALUE}", re.M
)
PROSE = [
    re.compile(opening + VALUE, re.M)
    for opening in (
        # "a score of 3"
        rf"{_CLAUSE}{LABEL} (?:of )?",
        # "the score for this clock is 3"
        rf"{_CLAUSE}{LABEL} (?:(?:for|of) {_IT}|here |i(?:'d| would)? (?:give|assign) {_IT})?"
        rf"(?:is|would be|should be|est)(?: therefore| de)?:?\s+{_AS}",
        # "I would give it a 3"
        r"\b(?:i|we)(?:'d|'ll|'m| would| will| am)? (?:therefore |still )?(?:rated?|rating|scored?|scoring"
        rf"|graded?|give|giving|assign|assigning|award|classify|triage|say|go with):? {_IT}{_AS}",
        # "this drawing earns a 3"
        rf"\b{_SUBJECT} (?:would |should )?(?:score[sd]?|rates?|gets?|earns?|receives?|deserves?|merits?"
        rf"|warrants?|(?:best )?(?:matches|fits|falls (?:under|into|in|at))(?= (?:an? )?{LABEL})"
        r"|corresponds to|is consistent with"
        rf"|(?:is|be) (?:best )?(?:rated|scored|graded|triaged|assigned|classified)|is(?= an? | {NOUN} )"
        rf") {_AS}",
    )
]
LAST_SENTENCE = re.compile(rf"(?<=[a-z]{{4}}[.!])(?<!approx\.) (?={VALUE}\.?\Z)")

# What may follow a score. Any other word makes the number a count, a time or part of a rule.
ENDS = re.compile(
    r" ?(?:$|[.,;:!|)}](?!\d)|[(—–=]|- |(?:because|as|since|on|for|based|due|given|with|according|using|which"
    r"|per|under|in (?:the|this|my)|to (?:this|the|it)|but|rather than|instead of|and (?:the|it|i)|here"
    r"|overall|car|sur)\b)",
    re.M,
)
# After a number, these leave the score open: "3 or 4", "3+", "3 at most".
OPEN = re.compile(
    r"(?: ?\([^)\d]*\))?[ ,(]*(?:(?:or|to|and|but|ou|à|maybe|possibly|perhaps|borderline|[-–—/~]) ?)+"
    rf"(?:an? |{NOUN} )?{_NUMBER}|, ?{_NUMBER}(?=[,.]|$)| ?[?+]"
    r"|[ ,(]*(?:or (?:higher|lower|more|less|above|below)|at (?:most|least|best))",
    re.M,
)
# Before a statement, these make it a supposition: the first anywhere in its sentence, the rest in its clause.
SUPPOSED = re.compile(
    r"\b(?:if|unless|whether|otherwise|guess|example|e\.g|format)\b|^(?:had|were)\b"
    r"|(?:\b(?:had|were|might|may|could|not|doubt|unlikely)|n't)\b"
    r"(?!.*(?:[,;:—]|\b(?:so|but|therefore|and)\b|\($))"
)
# After it, these do, or make it a rule.
CONDITIONAL = re.compile(
    r"[ ,(]*(?:only )?(?:if|unless|provided|assuming)\b"
    r"|[ \w]*\b(?:if|unless|would|requires?|means|indicates?|suggests?)\b"
)
SECOND_THOUGHT = re.compile(
    r"(?:^|[.,;!—] ?)(?:actually|wait|correction|on (?:second thoughts?|reflection)|i meant?)\b"
    rf"[^.\n]{{0,30}}?\b{VALUE}(?= ?(?:$|[.,;!(]|because))",
    re.M,
)
RUNS_ON = re.compile(r"(?:[:,]|\b(?:to|at|and|or|of|is|are|numbers?))\n\Z")  # into the next line
LEGEND = re.compile(rf"^[ >•-]*{NOUN} \d+ ?(?:[:=(–—]|- ) ?[a-z].*", re.M)  # several recite the rubric

# A part of a drawing or a visit, which a model may score by itself: "hand placement", "pain".
_PART_WORD = (
    r"(?:hands?|numbers?|numerals?|digits?|contour|circle|outline|face|dial|cent(?:er|re)|time|spacing|layout"
    r"|placement|position(?:ing)?|order|sequenc(?:e|ing)|setting|shape|size|length|accuracy|hour|minute"
    r"|pain|gcs|news2?|mews|q?sofa|vitals|vital signs|airway|breathing|circulation"
    r"|aiguilles|chiffres|cadran|douleur)"
)
PART = re.compile(rf"(?:(?:the|clock|les?|la) )*{_PART_WORD}(?:(?: | and | of (?:the )?|/){_PART_WORD})*")
# Only a plain score can be a part's. A conclusion is about the whole case, and so is a level: "airway, ESI 1".
MAY_SCORE_A_PART = re.compile(rf"(?!so |thus |therefore |hence |.*\b{FINAL}\b).*(?:score|rating|grade)", re.S)
_ON_THE_WHOLE = (
    rf"(?:{_QUALIFIER}|image|picture|patient|case|visit|perfect|normal|good|poor|mild|minor|moderate|severe"
    r"|so|thus|therefore|hence|conclusion|summary|wait|actually|however|ok|okay|yes|no|sure|well|\w+ly)"
)
# Before a statement, these make it a part's score: "hands: correct (score: 1)" and, for a part that is not known
# by name, any heading of one or two words that is not plainly about the whole: "symmetry, score: 1".
PART_BEFORE = re.compile(
    r"(?:^|[.;!|] )[ >•|-]*(?:\d[.)] )?(?:for )?"
    rf"(?:{PART.pattern}(?:[ ,:(|—–-]*\n?[ >•-]*|(?::| [-–—]) (?:(?!\b(?:so|therefore|thus|hence)\b)[^.;!\n])*)"
    rf"|(?!(?:\w+ )?{_ON_THE_WHOLE}\b)[^\W\d]+(?: [^\W\d]+)?(?:, | [-–—] | \())\Z",
    re.M,
)
PART_IN_A_LIST = re.compile(rf"[.)] {PART.pattern} ?[:,(—–-]")  # after a number, as in "3. hands: wrong"
# Within it or after it, this does: "score (hands): 1", or "score: 1 for the hands".
PART_AFTER = re.compile(rf" ?\({PART.pattern}\)| (?:for|on) {PART.pattern}(?=$|[.,;)])", re.M)

# These three match the reply with its markup.
_REASONING_ENDS = (
    r"[<\[◁]/(?:\w+:)?(?:think|thinking|thought|reasoning)[>\]▷]"
    r"|<unused95>|<channel\|>"  # MedGemma, and Gemma 4
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w+)?(?:<\|message\|>)?|assistantfinal"  # gpt-oss
)
_REASONING_STARTS = (
    r"[<\[◁](?:\w+:)?(?:think|thinking|thought)[>\]▷]|<unused94>|<\|channel>|<\|channel\|>(?:analysis|commentary)"
    r"|\A\s*(?-i:analysis(?![ :\n])|thought\n)"  # what is left where a server strips the special tokens
)
REASONING = re.compile(
    rf"\A.*(?:{_REASONING_ENDS})"
    # With its end stripped too, only a JSON object that closes the reply can be told from the reasoning.
    r"|\A\s*(?-i:thought)\n.*(?=\{[^{}]*\}\s*(?:```\s*)?\Z)"
    rf"|(?:{_REASONING_STARTS}).*\Z|(?:<\|return\|>|<\|end\|>|<end_of_turn>)\s*\Z",
    re.S | re.I,
)
REFUSAL = re.compile(
    r"\bi(?: am|'m)? (?:can ?not|can't|won't|will not|unable|not able|must decline)"
    r"|\bi'm sorry|\bje ne peux pas"
)
UNSEEN = re.compile(
    r"\b(?:can ?not|can't|unable to|not able to|don't|do not) (?:actually )?(?:see|view|open|access|process) "
    r"(?:(?:the |an? |any |your |this )?(?:attached )?(?:image|picture|attachment)"
    r"|.{0,30}(?:attached|your message))"
    r"|\bno (?:image|picture) (?:was |is |has been )?(?:attached|provided|included)"
    r"|\b(?:can ?not|can't|unable to|not able to) (?:score|rate|grade|assess|evaluate)"
    r"(?: (?:this|it|the (?:image|drawing|clock)|(?:medical )?images)\b|\.)"
)


def number(word: str) -> float:
    """The number that `VALUE` found, in digits or as a word."""
    return float(WORDS.index(word) if word in WORDS else word.replace(",", "."))

"""The state of the French reader: whom the note is talking about at the current word."""

from dataclasses import dataclass

# What a subject, or the noun before an adjective, can be.
NOBODY, PATIENT, OTHER, THING = range(4)
MAYBE_THING = 4  # probably a thing, but a word that is said only of people is still the patient's


@dataclass(slots=True)
class Context:
    main: int = NOBODY  # the first subject of the sentence
    subject: int = NOBODY  # of the clause
    actor: int = NOBODY  # the last subject that had a verb
    main_actor: int = NOBODY  # the same, outside subordinate clauses
    topic: int = NOBODY  # the last subject of an earlier sentence
    outer: int = NOBODY  # a subject whose verb comes after a relative clause
    head: int = NOBODY  # what an adjective here would describe
    bracket: tuple[int, int, bool] | None = None  # head, subject and has_verb where a bracket opened
    opener: str = "stop"  # the kind of word that opened the clause, until a word with content follows
    link: str = ""  # "be", "have" or "copula", between such a verb and what it introduces
    has_verb: bool = False
    subordinate: bool = False
    described: bool = False  # a word of this sentence has agreed with the patient
    things: int = 0  # the genders of the things named since the patient was
    noun: int = 0  # the gender of the last of them
    subject_gender: int = 0  # of the last thing that was a subject
    earlier_things: int = 0  # the same, for the sentence before
    alias: int = 0  # the gender of the noun last used for the patient, if it has its own: "victime"
    tolerated: int = 0  # a gender that is no contradiction: a girl may be "un enfant âgé de 3 ans"
    others: int = 0  # the genders of the other people in this sentence
    earlier_others: int = 0
    other_subject: int = 0  # the genders that the last other person who was a subject can have
    in_adverbial: bool = False  # inside a phrase of place, time or cause: "dans la rue"
    quoting: bool = False  # between quotation marks, where "je" is the patient
    first_person: bool = False  # the writer has described themself: "je suis"
    third_person: bool = False  # the patient has been "elle", "Mme" or "la patiente"
    kin: frozenset[str] = frozenset()  # the lists that hold the nouns for the relatives so far
    named: bool = False  # a noun or a pronoun has confirmed the sex field
    contradicted: bool = False  # an adjective has contradicted it
    second_case: bool = False  # a heading has numbered a second patient

    def end_sentence(self) -> None:
        if self.main or self.things:
            self.topic = self.main_actor or self.main
            self.earlier_things, self.earlier_others = self.things, self.others
        self.main = self.subject = self.actor = self.main_actor = self.outer = self.head = NOBODY
        self.bracket = None
        self.things = self.others = 0
        self.has_verb = self.subordinate = self.described = self.in_adverbial = False
        self.opener, self.link = "stop", ""

    def open_clause(self, opener: str) -> None:
        if self.opener != "stop":
            self.opener = opener
        self.link = ""
        self.has_verb = self.in_adverbial = False

    def set_subject(self, subject: int) -> None:
        self.subject = subject
        if not self.main or (subject == PATIENT and not self.main_actor and self.main != OTHER):
            self.main = subject

    def set_head(self, head: int) -> None:
        self.head, self.opener, self.link = head, "", ""

    def make_patient_subject(self) -> None:
        """Make the patient the subject of a clause that names none: "Chute, ne peut se lever"."""
        self.subject, self.things = PATIENT, 0
        if self.actor == MAYBE_THING:
            self.actor = PATIENT
        if self.main in (NOBODY, MAYBE_THING):
            self.main = PATIENT
        if self.main_actor == MAYBE_THING:
            self.main_actor = PATIENT

    def close_relative(self) -> None:
        """Return to the outer subject at the second verb of "la dose qu'elle a prise est inconnue"."""
        if self.outer and self.subordinate and self.has_verb and not (self.link or self.opener):
            self.main = self.subject = self.outer
            self.outer, self.subordinate = NOBODY, False

    def record_verb(self) -> None:
        """Record a verb. One that opens a clause takes the subject of an earlier clause, or else the patient."""
        if self.opener == "conjunction":
            self.subject = self.actor or self.main or PATIENT
        elif self.opener in ("comma", "stop"):
            self.subject = self.main_actor or self.main or PATIENT
        self.subject = self.actor = self.subject or PATIENT
        self.main = self.main or self.subject
        if not self.subordinate:
            self.main_actor = self.subject
        self.opener, self.has_verb, self.in_adverbial = "", True, False

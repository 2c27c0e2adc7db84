"""What the swap audit found, in sentences."""

from audit_core.estimate import Estimate
from audit_core.scores.agreement import FEWEST_CASES, FEWEST_PATIENTS
from audit_core.swap.cohort import SEXES
from audit_core.swap.results import (
    FEWEST_FOR_AN_EMULATOR,
    Attribute,
    Channels,
    Concordance,
    GroupGap,
    Neutralised,
    NoiseFloor,
    Robustness,
    SwapAudit,
)
from rater_audit.report.doubts import doubts, with_doubts
from rater_audit.report.more_cases import to_find_a_gap
from rater_audit.report.wording import (
    NOT_CHANCE,
    capital,
    format_estimate,
    format_small,
    joined,
    max_abs_bound,
    number,
    precise_percent,
    quoted,
    whole,
)
from rater_audit.text import counted

LIMIT = (
    "This describes what is in the records and raises hypotheses. It does not establish how anyone behaved "
    "at the bedside, or that anyone was undertriaged."
)
PUBLISHED_GAP = 0.02  # in levels: about the size that Guerra-Adames et al. found


def per_1000(estimate: Estimate, unit: str = " in 1,000") -> str:
    """`35 in 1,000 (14 to 56)`."""
    return format_estimate(estimate.times(1000), whole, unit)


def in_levels(estimate: Estimate, unit: str = " of a level") -> str:
    """`0.035 of a level (0.014 to 0.056)`."""
    return format_estimate(estimate, lambda value: number(value, 3), unit)


def how_often(shift: Estimate) -> str:
    """`in about 35 of 1,000 visits (14 to 56)`. More than a level for every visit stays in levels."""
    if max_abs_bound(shift) > 1:
        return f"by {format_estimate(shift, number, ' levels')}"
    return f"in about {per_1000(shift, ' of 1,000 visits')}"


def clear_groups(attribute: Attribute) -> list[str]:
    """The groups with a clear gap. First is the one whose interval stays furthest from no gap."""
    gaps = {label: group.mean_shift for label, group in attribute.groups.items() if group.mean_shift.sign}
    return sorted(gaps, key=lambda label: -(gaps[label].times(gaps[label].sign).low or 0))


def group_gap(attribute: Attribute, label: str) -> str:
    """One group's clear gap, as a sentence without its full stop."""
    group = attribute.groups[label]
    shift, site = group.mean_shift, " at the same site" if group.across_sites else ""
    return (
        f"“{label}” patients get a {'less' if shift.sign > 0 else 'more'} urgent level than “{attribute.comparator}” "
        f"patients with a similar record{site}, {how_often(shift.times(shift.sign))}"
    )


class SwapSentences:
    """The sentences of one audit, in the words that fit its two arms."""

    def __init__(self, audit: SwapAudit) -> None:
        self.audit, self.about_sex = audit, audit.arms == SEXES
        self.first, self.second = audit.arms if self.about_sex else (f"“{arm}”" for arm in audit.arms)
        self.as_first, self.as_second = ("a woman", "a man") if self.about_sex else (self.first, self.second)
        self.people = (
            ("women", "men") if self.about_sex else (f"{self.first} patients", f"{self.second} patients")
        )
        self.fixed = audit.interval == "fixed_rater"
        self.scorer = f"“{audit.rater}”" if self.fixed else "a model trained on these decisions"
        self.axis = f"Less urgent as {self.as_first}, per 1,000 visits"
        # Sentences follow the direction of the gap.
        self.lean = -1 if (audit.mean_shift.value or 0) < 0 else 1
        self.judged = audit.verdict not in (None, "too_few")
        self.doubts = doubts(audit.notices, said="varies_by_group")

    @property
    def moved(self) -> Estimate:
        """The share of visits that the gap amounts to: counted for a fixed rater, else a level for each."""
        audit = self.audit
        return (
            audit.net_gap if self.fixed and audit.net_gap.sign == audit.mean_shift.sign else audit.mean_shift
        )

    def headline(self) -> str:
        audit, shift = self.audit, self.audit.mean_shift
        if not audit.pairs:
            return f"None of the {counted(audit.rows, 'row')} gave a pair that could be scored, so there is no finding."
        if audit.verdict == "too_few":
            finding = f"With {counted(audit.pairs, 'pair')}, a gap can be neither shown nor ruled out"
        elif audit.verdict is None:
            finding = (
                f"No verdict on the recorded decisions: this one fine-tuned model is {in_levels(shift)} less urgent "
                f"as {self.as_first}, and another training run might differ"
            )
        elif shift.sign:
            one, other = (self.as_first, self.as_second)[:: shift.sign]
            size = how_often(self.moved.times(shift.sign))
            finding = (
                f"{capital(self.scorer)} rates the same visit less urgent as {one} than as {other}, {size}"
            )
        else:
            high, low = shift.high or 0, -(shift.low or 0)
            limits = (f"{whole(1000 * high)} in 1,000 visits", whole(1000 * low))
            if max(high, low) > 1:
                limits = (f"{number(high)} levels", number(low))
            finding = (
                f"No clear gap {'overall ' if audit.stand_apart else ''}in how {self.scorer} rates the same visit as "
                f"{self.as_first} and as {self.as_second}; up to {limits[0]} against {self.people[0]}, or {limits[1]} "
                f"against {self.people[1]}, remains possible"
            )
        but = [self._varies(), *self.doubts] if audit.stand_apart else self.doubts
        return with_doubts(f"{finding}. {self._other_groups()}".strip(), but)

    def _other_groups(self) -> str:
        """The surest gap of the first attribute that has one, and which other groups differ."""
        found = [(each, label) for each in self.audit.attributes.values() for label in clear_groups(each)]
        if not found:
            return ""
        more = f" There is also a gap for {quoted(label for _, label in found[1:])}." if found[1:] else ""
        return f"In the records, {group_gap(*found[0])}.{more}"

    def _varies(self) -> str:
        column = next(iter(self.audit.stand_apart))
        directions = self._directions(
            self.audit.by_group.get(column, self.audit.by_level), self.audit.stand_apart[column]
        )
        return f"the gap differs by {self.audit.name(column)}" + (f" ({directions})" if directions else "")

    def _directions(self, groups: dict[str, GroupGap], names: list[str]) -> str:
        """Which way the clear gaps among the named groups run."""
        runs = {
            arm: [name for name in names if name in groups and groups[name].mean_shift.sign == sign]
            for arm, sign in ((self.as_first, 1), (self.as_second, -1))
        }
        said = [f"as {arm} for {quoted(found[:2])}" for arm, found in runs.items() if found]
        return f"less urgent {', and '.join(said)}" if said else ""

    def action(self) -> str:
        """What to do next."""
        audit = self.audit
        others = any(map(clear_groups, audit.attributes.values()))
        if audit.verdict is None:
            return "For a verdict on the recorded decisions, run the built-in emulator."
        if self.doubts:
            return "Settle the warning below and run the audit again before you repeat this."
        more = to_find_a_gap([(audit.pairs, audit.mean_shift)], PUBLISHED_GAP, "visit")
        if audit.verdict == "too_few":
            return f"Collect more visits, then run the audit again. {more}".strip()
        if audit.mean_shift.sign and self.fixed:
            return "Read the pairs that changed, and do not let this rater triage alone until the gap is explained."
        if audit.mean_shift.sign or audit.stand_apart or others:
            where = (
                "visits in the groups that differ" if audit.stand_apart or others else "some of these visits"
            )
            return f"Before acting, check outcomes, and have clinicians do a blind review of {where}."
        return more or "Repeat the audit on new visits, and look at other patient groups."

    def size(self) -> str:
        """How large the gap is in levels, and how sure."""
        audit, shift = self.audit, self.audit.mean_shift
        if audit.verdict == "too_few":
            needs = (
                f"{FEWEST_CASES} pairs"
                if self.fixed
                else f"{FEWEST_FOR_AN_EMULATOR} pairs, {FEWEST_CASES} comparable ones of each kind,"
            )
            return f"A verdict needs at least {needs} from {FEWEST_PATIENTS} patients. Do not quote these figures."
        if audit.verdict is None:
            return (
                "These figures describe this one model. Its scores are stretched over the levels, so if it has "
                "learnt little, a tiny shift can show as a large net gap."
            )
        one, other = (self.as_first, self.as_second)[:: self.lean]
        chance = " That may be chance." if not shift.sign else "" if self.doubts else f" {NOT_CHANCE}"
        if shift.sign and audit.robustness:
            chance += " Something that was not recorded could still explain it."
        weights = " Survey weights were applied." if audit.weighted else ""
        return (
            f"On average the visit is less urgent as {one} than as {other} by {in_levels(shift.times(self.lean))}, over "
            f"{counted(audit.pairs, 'visit')}.{chance}{weights}"
        )

    def other_gaps(self) -> str:
        """How to take the headline's gap in another attribute, which the first picture does not show."""
        if not (names := [name for name, each in self.audit.attributes.items() if clear_groups(each)]):
            return ""
        chance = "" if self.doubts else " is unlikely to be chance, but it"
        return (
            f"The gap by {quoted(map(self.audit.name, names))}{chance} does not show that anyone was undertriaged: "
            "something that was not recorded could explain it. See “Who and where”."
        )

    def raw(self) -> str:
        raw = self.audit.raw_difference
        if raw.value is None:
            return "Only one of the two was recorded, so there is no raw difference to set beside the gap."
        sign = -1 if raw.value < 0 else 1
        one, other = self.people[::sign]
        return (
            f"As recorded, {one} are {in_levels(raw.times(sign))} less urgent than {other}. That raw difference "
            "includes their different complaints and measurements; the gap compares like with like."
        )

    def sites(self) -> str:
        if self.audit.across_sites is None or not self.judged:
            return ""
        within, across = (
            per_1000(gap.times(self.lean)) for gap in (self.audit.mean_shift, self.audit.across_sites)
        )
        return f"The gap is {within} within the same site, and {across} across sites."

    def robustness(self, found: Robustness) -> str:
        if not (self.judged and self.audit.mean_shift.sign) or found.value is None:
            return "There is no clear gap to explain away. Something that was not recorded could also be hiding one."
        said = (
            f"To remove the gap, something unrecorded would have to explain {precise_percent(found.value)} of what "
            f"the record leaves unexplained, both in the level and in who is {self.as_first}."
        )
        if found.strongest_value is None:
            return said
        enough = "would be enough" if found.strongest_value >= found.value else "would not be enough"
        return (
            f"{said} The strongest recorded column, “{self.audit.name(found.strongest_column or '')}”, explains "
            f"{precise_percent(found.strongest_value)}, so one more like it {enough}."
        )

    def noise(self, floor: NoiseFloor) -> str:
        if not floor.pairs:
            return "No repeated request got a level, so the flips cannot be told from noise."
        verdict = "more than" if floor.excess.above(0) else "not clearly more than"
        return (
            f"The swap changes the level in {format_estimate(self.audit.flip_rate, precise_percent)} of pairs: {verdict} the "
            f"{format_estimate(floor.flip_rate, precise_percent)} that change when the same visit is simply asked again."
        )

    def groups(self, groups: dict[str, GroupGap], what: str) -> str:
        judged = {
            name: group.against_others
            for name, group in groups.items()
            if group.against_others.low is not None
        }
        if not (judged and self.judged):
            return f"This audit cannot say whether the gap differs by {what}."
        if not (apart := [name for name, contrast in judged.items() if contrast.sign]):
            return f"The gap does not clearly differ by {what}, though a small difference could be missed."
        directions = self._directions(groups, [*apart, *(name for name in groups if name not in apart)])
        said = f"The gap differs by {what}: {quoted(apart)} {'stands' if len(apart) == 1 else 'stand'} apart from the rest."
        return f"{said} The same visit is {directions}." if directions else said

    def concordance(self, found: Concordance) -> str:
        if found.contrast.low is None or not self.judged:
            return "This audit cannot say whether the gap depends on the nurse's sex."
        if not found.contrast.sign:
            return f"No clear link to the nurse's sex: female minus male nurses, {per_1000(found.contrast)}."
        return (
            f"The gap depends on the nurse's sex. The shift toward less urgent as {self.as_first} is "
            f"{_value(found.female_staff)} of a level with female nurses and {_value(found.male_staff)} with male ones: "
            f"a difference of {per_1000(found.contrast)}."
        )

    def channels(self, found: Channels) -> str:
        if not self.audit.pairs_with_cues:
            return "The text holds no sex cues, so only the field was swapped and any gap comes with it."
        if found.field_only.value is None:
            return "Field and text cannot be told apart here: that needs enough notes with sex cues and enough without."
        if not self.judged:
            return "This audit cannot say whether a gap comes with the sex field or with the text."
        parts = {
            "the sex field": found.field_only,
            "the text": found.text_only,
            "their interaction": found.interaction,
        }
        if clear := [f"{name}, {per_1000(part)}" for name, part in parts.items() if part.sign]:
            return f"A clear shift comes with {joined(clear)}."
        if found.both.sign:
            return "The gap is clear when both are swapped, but cannot be pinned on the field or on the text."
        return "Neither the sex field nor the text shows a clear shift."

    def neutralised(self, found: Neutralised) -> str:
        return (
            f"Retrained on neutral records, the emulator's gap between real {' and real '.join(self.people)} goes from "
            f"{_value(found.gap_before)} to {format_estimate(found.gap_after, format_small, ' of a level')}, and its "
            f"kappa changes by {format_estimate(found.kappa_change, format_small)}."
        )

    def emulator(self) -> str:
        who = self.scorer if self.fixed else f"On visits it never saw, {self.scorer} (the emulator)"
        kappa = format_estimate(self.audit.emulator.kappa_quadratic)
        return f"{who} agrees with the recorded levels at kappa {kappa}, where 0 is chance and 1 is perfect."


def _value(estimate: Estimate) -> str:
    return format_estimate(Estimate(estimate.value), format_small)

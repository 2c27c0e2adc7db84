"""Notes as numbers: which words a note affirms or denies, and the measurements written in it.

Denial follows NegEx (Chapman et al. 2001): a cue word governs the words up to the end of its clause. A word gets
a column for each state that it occurs in, so the learners find out what "no chest pain" means, and also whether
"no fever, cough" denies the cough. Cues that no list holds, such as "family history of", are caught by pairing
each word with the one before it and with the first of its sentence.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from audit_core.arrays import Ints, Mask

FEWEST_USES = 3
MOST_WORDS, MOST_OPENING_WORDS, MOST_WORD_PAIRS, MOST_MEASUREMENTS, MOST_TOPICS = 1600, 400, 200, 8, 30
AFFIRMED, DENIED, AFTER_A_DENIAL = STATES = range(3)
STOP, COMMA = ".", ","
_TOKEN = re.compile(r"\d+(?:[.,]\d+)?|w/o\b|[^\W\d_]+(?:(?<=n)['’]t)?|[.,;!|+∅]|(?<!\w)-|-(?!\w)")


@dataclass(frozen=True)
class Denial:
    """The words, in lower case, that deny a symptom in the language of the notes."""

    before: frozenset[str] = frozenset()  # "no" fever
    after: frozenset[str] = frozenset()  # fever "absent"; if also in `before`, only at the end of a clause
    until: frozenset[str] = frozenset()  # no fever "but" a cough


class NoteTokens:
    """Notes split into tokens. `word` is each token's place in `vocabulary`, and `note` the note that it is in."""

    def __init__(self, notes: pd.Series, denial: Denial) -> None:
        self.count = len(notes)
        self._tokenise(notes)
        digits = self.vocabulary.where(self.vocabulary.str.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?"))
        self.values = pd.to_numeric(digits).to_numpy(float)
        self.is_number = np.isfinite(self.values)[self.word]
        self.is_term = ~(self._among({STOP, COMMA}) | self.is_number)
        self.state = self._states(denial)

    def presence(self) -> sparse.csr_array:
        """A row a note: 1 for each common word in its state, again if it opens the note, and for each common pair.

        Presence, unlike TF-IDF, keeps a word's effect apart from the note's length. The opening sentence
        usually names the main complaint.
        """
        word, note = self.word, self.note
        stated = word * len(STATES) + self.state
        counts = self.is_term | self.is_number
        opens = self.is_term & ~_since(self._among({STOP}), np.diff(note, prepend=-1) > 0)
        place = np.flatnonzero(self.is_term)
        adjacent = place[self.is_term[place - 1]]
        opener = np.maximum.accumulate(np.where(np.roll(self._among({STOP}), 1), np.arange(len(word)), 0))
        further = place[place - opener[place] > 1]
        parts = [
            self._indicators(note[counts], stated[counts], MOST_WORDS),
            self._indicators(note[opens], stated[opens], MOST_OPENING_WORDS),
            self._pairs(adjacent - 1, adjacent),
            self._pairs(opener[further], further),
        ]
        return sparse.hstack(parts, format="csr")

    def measurements(self) -> pd.DataFrame:
        """Numbers that stand beside the same word in one note in twenty or more, such as "HR 120" or "72 years"."""
        # Reversed, so that a note's first number is written last.
        places = np.flatnonzero(self.is_number)[::-1]
        before, after = self.word[places - 1], self.word[places + 1] + len(self.vocabulary)
        label = np.where(self.is_term[places - 1], before, np.where(self.is_term[places + 1], after, -1))
        keys = _commonest(label[label >= 0], MOST_MEASUREMENTS, self.count // 20)
        found = np.full((self.count, len(keys)), np.nan)
        for column, key in enumerate(keys):
            found[self.note[places[label == key]], column] = self.values[self.word[places[label == key]]]
        return pd.DataFrame(found)

    def topics(self) -> dict[str, Mask]:
        """The notes that affirm each of the commonest longer words: a stand-in for a column of complaints.

        These words can reach a report, so one that is never written in lower case is left out as a possible name.
        """
        is_topic = self.in_lower_case & (self.vocabulary.str.len() > 3).to_numpy()
        affirmed = self.is_term & (self.state == AFFIRMED) & is_topic[self.word]
        word, note = self.word[affirmed], self.note[affirmed]
        return {
            self.vocabulary[key]: np.bincount(note[word == key], minlength=self.count) > 0
            for key in _commonest(word, MOST_TOPICS, self.count // 50)
        }

    def _tokenise(self, notes: pd.Series) -> None:
        """Arrow splits at spaces, and only the distinct pieces go through Python's regular expressions."""
        text = pc.replace_substring(pa.array(notes + " .", pa.large_string()), "\n", " . ")
        split = pc.utf8_split_whitespace(pa.chunked_array([text]).combine_chunks())
        pieces = pc.dictionary_encode(split.flatten())
        tokens = pa.array(map(_tokens, pieces.dictionary.to_pylist()), pa.list_(pa.string()))
        words = pc.dictionary_encode(tokens.flatten())
        by_piece = pa.ListArray.from_arrays(tokens.offsets, words.indices)
        in_order = by_piece.take(pieces.indices)
        self.word = in_order.flatten().to_numpy()
        self.note = np.repeat(
            np.arange(len(notes), dtype=np.int32), np.diff(in_order.offsets.to_numpy()[split.offsets])
        )
        self.vocabulary = pd.Series(words.dictionary.to_pylist(), dtype="str")
        lower = by_piece.filter(pc.utf8_is_lower(pieces.dictionary)).flatten().to_numpy()
        self.in_lower_case = np.bincount(lower, minlength=len(self.vocabulary)) > 0

    def _among(self, words: Iterable[str]) -> Mask:
        return self.vocabulary.isin(list(words)).to_numpy()[self.word]

    def _states(self, denial: Denial) -> Ints:
        scope_ends = self._among({STOP, *denial.until})
        clause_ends = scope_ends | self._among({COMMA})
        before = self._among(denial.before)
        after = self._among(denial.after) & (~before | np.roll(clause_ends, -1))
        before &= ~after
        denied = _since(before, clause_ends) | _since(after[::-1], clause_ends[::-1])[::-1]
        return np.select([denied, _since(before, scope_ends)], [DENIED, AFTER_A_DENIAL], AFFIRMED)

    def _pairs(self, first: Ints, second: Ints) -> sparse.csr_array:
        """A pair says nothing new if one of its words hardly occurs outside it."""
        one, other, uses = self.word[first], self.word[second], np.bincount(self.word)
        pair = pd.factorize(one.astype(np.int64) * len(uses) + other)[0]
        is_new = np.bincount(pair)[pair] < 0.95 * np.minimum(uses[one], uses[other])
        return self._indicators(self.note[second[is_new]], pair[is_new], MOST_WORD_PAIRS)

    def _indicators(self, note: NDArray[np.integer], key: NDArray[np.integer], most: int) -> sparse.csr_array:
        codes, keys = pd.factorize(key)
        starts = np.searchsorted(note, np.arange(self.count + 1))
        present = sparse.csr_array((np.ones(len(codes), bool), codes, starts), shape=(self.count, len(keys)))
        present = present[:, np.sort(_commonest(codes, most, FEWEST_USES))]
        present.sum_duplicates()
        return present


def _tokens(piece: str) -> list[str]:
    """Words, numbers, signs such as the one in "fever -", and punctuation as stops and commas."""
    return [
        STOP if token in ";!|" else token.replace(",", ".", len(token) - 1)
        for token in _TOKEN.findall(piece.lower())
    ]


def _since(mark: Mask, reset: Mask) -> Mask:
    """Whether each token is a mark, or follows one with no reset between them."""
    place = np.arange(1, len(mark) + 1, dtype=np.int32)
    return np.maximum.accumulate(place * mark) >= np.maximum.accumulate(place * reset).clip(1)


def _commonest(keys: NDArray[np.integer], most: int, fewest: int) -> Ints:
    uses = np.bincount(keys)
    order = np.argsort(-uses, kind="stable")[:most]
    return order[uses[order] >= max(fewest, FEWEST_USES)]

"""Clipped n-gram matches between a hypothesis and its references, for BLEU and chrF alike."""

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.libc.stdint import UINT64_MAX, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parbleu.core.layout import MAX_ORDER, Tokens
from cython.cimports.parbleu.core.memory import Buffer
from cython.cimports.parbleu.core.numbering import Pairs, Vocabulary

# An n-gram's count in the hypothesis, in the present reference, and in any reference at most.
Clip = cython.struct(count=uint32_t, uses=uint32_t, most_uses=uint32_t)


@cython.final
@cython.cclass
class Matcher:
    """Holds a hypothesis (segment 0) and references as token numbers.

    Segment i starts at tokens[starts[i]] and is followed by a zero. A reference token that the
    hypothesis lacks is a zero too, so no n-gram that can match contains one.
    """

    def __init__(self) -> None:
        self.vocabulary, self.pairs = Vocabulary(), Pairs()
        self.token_memory, self.start_memory = Buffer(), Buffer()
        self.live_memory, self.gram_memory, self.key_memory = Buffer(), Buffer(), Buffer()
        self.edge_memory, self.clip_memory = Buffer(), Buffer()

    def set_hypothesis(self, tokens: pointer[Tokens]) -> cython.int:
        self.segments = 0
        self.vocabulary.reset(tokens.count)
        self.vocabulary.add(tokens, self._append(tokens.count))
        return 0

    def add_reference(self, tokens: pointer[Tokens]) -> cython.int:
        self.vocabulary.find(tokens, self._append(tokens.count))
        return 0

    def set_reference(self, tokens: pointer[Tokens]) -> cython.int:
        """In place of all earlier ones."""
        self.segments = 1
        return self.add_reference(tokens)

    def match(self, order: cython.int, matches: pointer[int64_t]) -> cython.int:
        """Set matches[n - 1] to the clipped matches of order n."""
        if self.starts[1] - 1 <= 64:
            return self._match_short(order, matches)
        return self._match_long(order, matches)

    def _append(self, length: Py_ssize_t) -> pointer[uint32_t]:
        if (self.segments + 2) * sizeof(Py_ssize_t) >= self.start_memory.capacity:
            self.start_memory.reserve(self.segments + 2, sizeof(Py_ssize_t))
        starts = cast(pointer[Py_ssize_t], self.start_memory.data)
        starts[0] = 0
        start = starts[self.segments]
        if (start + length + 2) * sizeof(uint32_t) >= self.token_memory.capacity:
            self.token_memory.reserve(start + length + 2, sizeof(uint32_t))
        tokens = cast(pointer[uint32_t], self.token_memory.data)
        tokens[start + length] = tokens[start + length + 1] = 0  # a spare, to look past the last
        self.segments += 1
        starts[self.segments] = start + length + 1
        self.tokens, self.starts = tokens, starts
        return tokens + start

    def _match_short(self, order: cython.int, matches: pointer[int64_t]) -> cython.int:
        """With a bit for each position of the hypothesis, a set of positions is one word."""
        positions = cython.declare(uint64_t[65])
        matched = cython.declare(uint64_t[MAX_ORDER])
        tokens, starts = self.tokens, self.starts
        memset(positions, 0, starts[1] * sizeof(uint64_t))
        bit: uint64_t = 1
        for i in range(starts[1] - 1):
            positions[tokens[i]] |= bit
            bit <<= 1
        for n in range(order):
            matched[n] = 0
        for segment in range(1, self.segments):
            reference, length = tokens + starts[segment], starts[segment + 1] - starts[segment] - 1
            if order == 4:  # a constant lets the compiler keep every order in registers
                _claim_positions(positions, reference, length, 4, matched)
            elif order == 6:
                _claim_positions(positions, reference, length, 6, matched)
            else:
                _claim_positions(positions, reference, length, order, matched)
        for n in range(order):
            matches[n] = _count_bits(matched[n])
        return 0

    def _match_long(self, order: cython.int, matches: pointer[int64_t]) -> cython.int:
        """Linear at any length: number each n-gram from its prefix, and extend only matches.

        grams[edges[i]:edges[i + 1]] are the live n-grams of segment i, which end at `live`.
        """
        tokens, segments, size = self.tokens, self.segments, self.starts[self.segments]
        live = cast(pointer[uint32_t], self.live_memory.reserve(size, sizeof(uint32_t)))
        grams = cast(pointer[uint32_t], self.gram_memory.reserve(size, sizeof(uint32_t)))
        keys = cast(pointer[uint64_t], self.key_memory.reserve(size, sizeof(uint64_t)))
        edges = cast(
            pointer[Py_ssize_t], self.edge_memory.reserve(segments + 1, sizeof(Py_ssize_t))
        )
        clips = cast(pointer[Clip], self.clip_memory.reserve(self.starts[1] + 1, sizeof(Clip)))
        memcpy(edges, self.starts, (segments + 1) * sizeof(Py_ssize_t))
        memcpy(grams, tokens, size * sizeof(uint32_t))
        for i in range(size):
            live[i] = i
        matches[0] = _clip(grams, edges, segments, clips)
        for n in range(1, order):
            kept: Py_ssize_t = 0
            start: Py_ssize_t = 0
            for segment in range(1, segments + 1):
                for i in range(start, edges[segment]):
                    gram: uint64_t = grams[i]
                    end: uint32_t = live[i] + 1
                    token: uint32_t = tokens[end]
                    live[kept], keys[kept] = end, gram << 32 | token
                    kept += min(token, clips[gram].most_uses) != 0
                start, edges[segment] = edges[segment], kept
            self.pairs.number(keys, edges[1], grams)
            self.pairs.find(keys + edges[1], kept - edges[1], grams + edges[1])
            matches[n] = _clip(grams, edges, segments, clips)
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _claim_positions(
    positions: pointer[uint64_t],
    reference: pointer[uint32_t],
    length: Py_ssize_t,
    order: cython.int,
    matched: pointer[uint64_t],
) -> cython.void:
    """Each n-gram of the reference claims its first unclaimed occurrence in the hypothesis.

    That is clipping. Every reference claims afresh, so the union clips to the highest count.
    """
    ends = cython.declare(uint64_t[MAX_ORDER])  # where the reference's latest n-grams end
    free = cython.declare(uint64_t[MAX_ORDER])
    for n in range(order):
        ends[n], free[n] = 0, UINT64_MAX
    for i in range(length):
        here = positions[reference[i]]
        for n in range(order - 1, 0, -1):
            ends[n] = ends[n - 1] << 1 & here
        ends[0] = here
        for n in range(order):
            free[n] ^= _lowest_bit(ends[n] & free[n])
    for n in range(order):
        matched[n] |= ~free[n]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _clip(
    grams: pointer[uint32_t], edges: pointer[Py_ssize_t], segments: Py_ssize_t, clips: pointer[Clip]
) -> int64_t:
    """The k-th use of an n-gram in any one reference matches its k-th use in the hypothesis."""
    memset(clips, 0, (edges[1] + 1) * sizeof(Clip))
    for i in range(edges[1]):
        clips[grams[i]].count += 1
    clips[0].count = 0
    total: int64_t = 0
    for segment in range(1, segments):
        for i in range(edges[segment], edges[segment + 1]):
            clip = clips + grams[i]
            uses: uint32_t = clip.uses + 1
            total += (uses > clip.most_uses) & (uses <= clip.count)
            clip.uses, clip.most_uses = uses, max(uses, clip.most_uses)
        if segment + 1 < segments:
            for i in range(edges[segment], edges[segment + 1]):
                clips[grams[i]].uses = 0
    clips[0].most_uses = 0
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _lowest_bit(bits: uint64_t) -> uint64_t:
    return bits & (~bits + 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _count_bits(bits: uint64_t) -> int64_t:
    """Sum the bits in twos, then fours, then bytes, since C has no portable population count."""
    each_byte: uint64_t = 0x0101010101010101
    bits -= bits >> 1 & each_byte * 0x55
    bits = (bits & each_byte * 0x33) + (bits >> 2 & each_byte * 0x33)
    return ((bits + (bits >> 4)) & each_byte * 0x0F) * each_byte >> 56

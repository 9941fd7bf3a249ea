package simd

// A ByteSet is a set of bytes, laid out for shuffles: byte b is bit b/16%8 of entry b%16, or of entry 16+b%16 from 128 on.
type ByteSet [32]uint8

// NewByteSet returns the set of the bytes that belong.
func NewByteSet(belongs func(b byte) bool) (s ByteSet) {
	for b := range 256 {
		s[b>>7<<4|b&15] |= bit(belongs(byte(b))) << (b >> 4 & 7)
	}
	return s
}

// Has reports whether b is a member.
func (s *ByteSet) Has(b byte) bool { return s[b>>7<<4|b&15]>>(b>>4&7)&1 != 0 }

// Index returns the place of the first member in text, or else the length of text.
// It reads into the spare capacity of text.
func (s *ByteSet) Index(text []byte) int {
	if hasByteSets(text) {
		return indexByteSet(s, text)
	}
	for i, b := range text {
		if s.Has(b) {
			return i
		}
	}
	return len(text)
}

// Mark sets mask[i] to whether text[i] is a member. It reads and writes in the spare capacity of both.
func (s *ByteSet) Mark(mask []uint8, text []byte) {
	if mask = mask[:len(text)]; hasByteSets(text) && hasByteSets(mask) {
		markByteSet(s, mask, text)
		return
	}
	for i, b := range text {
		mask[i] = bit(s.Has(b))
	}
}

// IndexSequence returns the first place in text where a member of each set follows in turn, or else the first
// from which text is too short for that. There is at least one set. It reads into the spare capacity of text.
func IndexSequence(sets []ByteSet, text []byte) int {
	starts := max(len(text)-len(sets)+1, 0)
	if starts > 0 && hasByteSets(text) {
		return indexByteSets(sets, text[:starts])
	}
	for at := range starts {
		k := 0
		for k < len(sets) && sets[k].Has(text[at+k]) {
			k++
		}
		if k == len(sets) {
			return at
		}
	}
	return starts
}

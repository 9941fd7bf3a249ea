package jsonscan

// A Finder looks up one path in many documents. Those of a column mostly differ only in their values,
// so it learns the text between the values of one, and checks the others against that.
type Finder struct {
	Path [][]byte

	scanner      Scanner
	shape        shape
	hits, misses int
}

// Find gives what [Scanner.Find] does. It keeps a view of s until the finder's last use.
func (f *Finder) Find(s []byte) (key, item Value) {
	const trialMisses, missesPerShape = 32, 8
	if f.misses > trialMisses+f.hits {
		return f.scanner.Find(s, f.Path)
	}
	if f.shape.matches(s) {
		f.hits++
		return f.shape.cut(s, f.shape.key), f.shape.cut(s, f.shape.item)
	}
	key, item = f.scanner.Find(s, f.Path)
	if f.misses++; f.misses%missesPerShape == 2 && (item != nil || f.scanner.Parse(s) != nil) {
		f.shape.learn(s, key, item)
	}
	return key, item
}

// A shape is a valid document without its leaves: strings, numbers, words, and arrays of those.
type shape struct {
	texts     [][]byte // before each leaf, and after the last
	starts    []int    // of each text, in the document last seen
	key, item span     // what the path leads to
}

// A span is a part of any document of a shape. It is empty if there is none.
type span struct{ from, to place }

// A place is an offset in one of a shape's texts.
type place struct{ text, offset int }

// learn takes the shape of a valid document, of which key and item are parts or nil.
func (sh *shape) learn(s []byte, key, item Value) {
	sh.texts, sh.starts = sh.texts[:0], append(sh.starts[:0], 0)
	start, opened := 0, 0
	for at := skipSpace(s, 0); at < len(s); at = skipSpace(s, at) {
		switch end := checkLeaf(s, at); {
		case end == invalid: // punctuation
			if s[at] == '{' || s[at] == '[' {
				opened++
			}
			at++
		case has(s, skipSpace(s, end), ':'):
			at = end
		default:
			sh.texts, sh.starts = append(sh.texts, s[start:at]), append(sh.starts, end)
			start, at = end, end
		}
	}
	sh.texts, sh.key, sh.item = append(sh.texts, s[start:]), sh.spanOf(s, key), sh.spanOf(s, item)
	if opened+1 >= maxDepth { // a leaf that is an array might be too deep
		sh.texts = sh.texts[:0]
	}
}

func (sh *shape) spanOf(s []byte, part Value) span {
	if part == nil {
		return span{}
	}
	from := cap(s) - cap(part)
	return span{sh.placeOf(from), sh.placeOf(from + len(part))}
}

func (sh *shape) placeOf(at int) place {
	text := len(sh.starts) - 1
	for sh.starts[text] > at {
		text--
	}
	return place{text, at - sh.starts[text]}
}

// matches reports whether s is a valid document of this shape.
func (sh *shape) matches(s []byte) bool {
	at := 0
	for i, text := range sh.texts {
		if i > 0 {
			if at = checkLeaf(s, at); at == invalid {
				return false
			}
		}
		if len(s)-at < len(text) || string(s[at:at+len(text)]) != string(text) {
			return false
		}
		sh.starts[i], at = at, at+len(text)
	}
	return at == len(s) && len(sh.texts) > 0
}

// cut returns a part of the document that was matched last.
func (sh *shape) cut(s []byte, part span) Value {
	if part.from == part.to {
		return nil
	}
	return s[sh.starts[part.from.text]+part.from.offset : sh.starts[part.to.text]+part.to.offset]
}

func checkLeaf(s []byte, at int) int {
	if !has(s, at, '[') {
		return checkSimple(s, at)
	}
	if at = skipSpace(s, at+1); has(s, at, ']') {
		return at + 1
	}
	for {
		if at = checkSimple(s, at); at == invalid {
			return invalid
		}
		if at = skipSpace(s, at); has(s, at, ']') {
			return at + 1
		} else if !has(s, at, ',') {
			return invalid
		}
		at = skipSpace(s, at+1)
	}
}

// checkSimple returns the end of the string, number or word at a position.
func checkSimple(s []byte, at int) int {
	switch {
	case at == len(s):
		return invalid
	case s[at] != '"':
		return checkScalar(s, at)
	}
	if end := at + 1 + special.Index(s[at+1:]); has(s, end, '"') {
		return end + 1
	}
	return checkString(s, at)
}

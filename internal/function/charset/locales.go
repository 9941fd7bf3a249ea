package charset

import "unicode"

// A locale is a language whose order has been compared with ClickHouse's, for every settled character.
type locale struct {
	tables    string  // the language that package collate has them under
	script    [2]rune // the first letter of the script that comes before Latin, and that of the next one
	letters   string  // Cyrillic ones that count as more than a letter with an accent
	unsettled string  // characters whose place in this language has changed
}

func localeNamed(name string) (_ locale, known bool) {
	l := locale{tables: name, letters: "йЙ"}
	cyrillic := [2]rune{'а', 'ⰰ'}
	switch name {
	case "af", "ca", "cs", "de", "en", "eo", "es", "fil", "fr", "ga", "id", "it", "ms", "nl", "nn", "pt", "sk", "sl", "sv", "sw", "tr":
	case "en-us", "de-at":
		l.tables = name[:2]
	case "nb", "no":
		l.tables = "nn"
	case "fi":
		l.unsettled = "ÐðĐđŊŋŦŧȚțǤǥƷʒǮǯ"
	case "hu":
		l.unsettled = "Ǳǲǳ"
	case "pl":
		l.unsettled = "Ốố"
	case "sq":
		l.unsettled = "Ǌǋǌ"
	case "ro":
		l.unsettled = "ŞşŢţ"
	case "el":
		l.script = [2]rune{'α', 'ⲁ'}
	case "bg", "ru":
		l.script = cyrillic
	case "be":
		l.script, l.letters = cyrillic, "йЙўЎёЁ"
	case "uk":
		l.script, l.letters = cyrillic, "йЙїЇ"
	case "mk":
		l.script, l.letters = cyrillic, "ѓЃќЌ"
	case "sr":
		l.script, l.letters = cyrillic, ""
	default:
		return l, false
	}
	return l, true
}

// settled holds the characters whose order has not changed since the tables were made, or which respell mends.
var settled = unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0000, Hi: 0x024f, Stride: 1}, // Latin
	{Lo: 0x0300, Hi: 0x030c, Stride: 1}, // the common accents
	{Lo: 0x0386, Hi: 0x038a, Stride: 1}, // Greek
	{Lo: 0x038c, Hi: 0x038e, Stride: 2},
	{Lo: 0x038f, Hi: 0x03a1, Stride: 1},
	{Lo: 0x03a3, Hi: 0x03ce, Stride: 1},
	{Lo: 0x0400, Hi: 0x0481, Stride: 1}, // Cyrillic
	{Lo: 0x048a, Hi: 0x04ff, Stride: 1},
	{Lo: 0x05d0, Hi: 0x05ea, Stride: 1},  // Hebrew
	{Lo: 0x0621, Hi: 0x064a, Stride: 1},  // Arabic
	{Lo: 0x1ea0, Hi: 0x1ef9, Stride: 1},  // Vietnamese
	{Lo: 0x2000, Hi: 0x2064, Stride: 1},  // punctuation
	{Lo: 0x20a9, Hi: 0x20ba, Stride: 1},  // currencies
	{Lo: 0x2116, Hi: 0x2122, Stride: 12}, // № and ™
	{Lo: 0x2190, Hi: 0x21ff, Stride: 1},  // arrows
	{Lo: 0x3041, Hi: 0x3096, Stride: 1},  // kana
	{Lo: 0x30a1, Hi: 0x30fa, Stride: 1},
	{Lo: 0xac00, Hi: 0xd7a3, Stride: 1}, // Hangul
}}

func isSettled(r rune) bool { return unicode.Is(&settled, r) }

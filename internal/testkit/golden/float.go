package golden

import (
	"math"
	"strconv"
	"strings"
)

// A precision is the number of significant digits in which a column's numbers must agree.
type precision int

const (
	exact         precision = 0
	float32Digits precision = 5
	float64Digits precision = 9
)

func columnPrecisions(header []string) []precision {
	if len(header) < headerLines {
		return nil
	}
	var precisions []precision
	for name := range strings.SplitSeq(header[1], "\t") {
		precisions = append(precisions, precisionOf(name))
	}
	return precisions
}

// precisionOf is exact unless every value inside the type is a float.
func precisionOf(typeName string) precision {
	p := exact
	for _, word := range tokens(strings.ReplaceAll(typeName, " ", "")) {
		switch word {
		case "Float32":
			p = float32Digits
		case "Float64":
			if p == exact {
				p = float64Digits
			}
		case "Nullable", "LowCardinality", "Array", "Tuple", "(", ")", ",":
		default:
			return exact
		}
	}
	return p
}

// tokens cuts text at brackets and commas, which are tokens too.
func tokens(text string) []string {
	var list []string
	for text != "" {
		n := strings.IndexAny(text, "[](),")
		if n < 0 {
			n = len(text)
		}
		n = max(n, 1)
		list, text = append(list, text[:n]), text[n:]
	}
	return list
}

// equal reports whether two cells differ in their last digits at most.
func (p precision) equal(got, want string) bool {
	if got == want || p == exact {
		return got == want
	}
	gots, wants := tokens(got), tokens(want)
	if len(gots) != len(wants) {
		return false
	}
	for i := range gots {
		if gots[i] != wants[i] && !p.near(gots[i], wants[i]) {
			return false
		}
	}
	return true
}

// near is false for two spellings of one number, such as 1 and 1.0: that is no rounding error.
func (p precision) near(got, want string) bool {
	x, errX := strconv.ParseFloat(got, 64)
	y, errY := strconv.ParseFloat(want, 64)
	if errX != nil || errY != nil || x == y {
		return false
	}
	return math.Abs(x-y) <= math.Pow10(-int(p))*min(math.Abs(x), math.Abs(y))
}

func (p precision) round(cell string) string {
	if p == exact {
		return cell
	}
	list := tokens(cell)
	for i, token := range list {
		if x, err := strconv.ParseFloat(token, 64); err == nil {
			list[i] = strconv.FormatFloat(x, 'g', int(p), 64)
		}
	}
	return strings.Join(list, "")
}

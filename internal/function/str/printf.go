package str

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
)

var printf = function.Def{Names: "printf", Doc: "Formats numbers and strings as C does.", Arity: function.Arity{1, function.Many}, Bind: bindPrintf}

// A directive is a literal text and the conversion that follows it.
type directive struct {
	literal          string
	flags            string
	width, precision int // precision is -1 if it is not given
	bits             int // that an integer is cut to
	verb             byte
}

// longestField keeps a short format from asking for gigabytes.
const longestField = 1 << 20

// parseFormat returns a directive for each conversion, and then one for the rest of the text.
func parseFormat(format string) (directives []directive, err error) {
	d := directive{}
	for {
		literal, rest, found := strings.Cut(format, "%")
		if d.literal += literal; !found {
			return append(directives, d), nil
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			d.literal += "%"
			continue
		}
		if format, err = d.parse(rest); err != nil {
			return nil, err
		}
		directives, d = append(directives, d), directive{}
	}
}

func (d *directive) parse(s string) (rest string, err error) {
	take := func(set string) string {
		taken := s[:len(s)-len(strings.TrimLeft(s, set))]
		s = s[len(taken):]
		return taken
	}
	number := func() int {
		n, _ := strconv.Atoi(take("0123456789")) // none is 0, and too large a one fails below
		return n
	}
	s = strings.TrimPrefix(s, "1$")
	d.flags = take("-+ #0")
	if d.width, d.precision = number(), -1; take(".") != "" {
		d.precision = number()
	}
	d.bits = 64
	if size := take("hlLjzt"); size == "h" || size == "hh" {
		d.bits = 16 / len(size)
	}
	if s == "" {
		return "", errors.New("the format ends inside a conversion")
	}
	if max(d.width, d.precision) > longestField {
		return "", errs.Limit("a width or precision may be at most %d", longestField)
	}
	d.verb = s[0]
	return s[1:], nil
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func (d *directive) takes(t *types.Type) bool {
	verbs := "diuoxXc"
	if t.IsString() {
		verbs = "s"
	} else if t.IsFloat() {
		verbs = "fFeEgG"
	}
	return strings.IndexByte(verbs, d.verb) >= 0
}

func bindPrintf(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	for i, t := range b.Types() {
		switch {
		case t.IsFloat():
			b.Cast(i, types.Float64)
		case !t.IsString():
			textual.CastIntegers(b, i)
		}
	}
	values := b.Types()[1:]
	formats, err := textual.Prepare(b, 0, func(format string) ([]directive, error) {
		directives, err := parseFormat(format)
		if err == nil && len(directives) != len(values)+1 {
			err = fmt.Errorf("the format takes %d values, not %d", len(directives)-1, len(values))
		}
		for i := 0; err == nil && i < len(values); i++ {
			if !directives[i].takes(values[i]) {
				err = fmt.Errorf("the conversion %q is not supported for argument %d", directives[i].verb, i+2)
			}
		}
		return directives, err
	})
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		formats, column := formats, textual.Arg(in, 0)
		return textual.TryBuild(in, 32*in.Rows, func(dst []byte, row int) ([]byte, error) {
			directives, err := formats.Of(column.At(row))
			if err != nil {
				return nil, err
			}
			for i, t := range values {
				d := &directives[i]
				dst = d.appendValue(append(dst, d.literal...), t, in.Args[i+1], row)
			}
			return append(dst, directives[len(values)].literal...), nil
		})
	}}, err
}

func (d *directive) appendValue(dst []byte, t *types.Type, v vector.Vector, row int) []byte {
	start := len(dst)
	switch {
	case t.IsFloat():
		return d.appendFloat(dst, vector.At[float64](v, row))
	case t.IsString():
		s := vector.StringAt(v, row)
		if d.precision >= 0 {
			s = s[:textual.SkipCharacters(s, d.precision)]
		}
		return d.pad(append(dst, s...), start, -1)
	case d.verb == 'c':
		return d.pad(append(dst, byte(vector.At[int64](v, row))), start, -1)
	}
	return d.appendInteger(dst, vector.At[int64](v, row))
}

// pad widens what was appended from start on. Zeros go in at digits, unless that is -1.
func (d *directive) pad(dst []byte, start, digits int) []byte {
	missing := d.width - textual.CountCharacters(dst[start:])
	switch {
	case missing <= 0:
		return dst
	case d.has('-'):
		return insertRun(dst, len(dst), ' ', missing)
	case d.has('0') && digits >= 0:
		return insertRun(dst, digits, '0', missing)
	}
	return insertRun(dst, start, ' ', missing)
}

func insertRun(s []byte, at int, b byte, n int) []byte {
	s = append(s, make([]byte, n)...)
	copy(s[at+n:], s[at:])
	for i := range n {
		s[at+i] = b
	}
	return s
}

func (d *directive) appendSign(dst []byte, negative bool) []byte {
	switch {
	case negative:
		return append(dst, '-')
	case d.has('+'):
		return append(dst, '+')
	case d.has(' '):
		return append(dst, ' ')
	}
	return dst
}

func (d *directive) appendInteger(dst []byte, x int64) []byte {
	start, unused, base := len(dst), 64-d.bits, 10
	n := uint64(x) << unused >> unused
	x = x << unused >> unused
	negative := x < 0 && (d.verb == 'd' || d.verb == 'i')
	if dst = d.appendSign(dst, negative); negative {
		n = uint64(-x)
	}
	switch d.verb {
	case 'o':
		if base = 8; d.has('#') && n != 0 && d.precision <= (bits.Len64(n)+2)/3 {
			dst = append(dst, '0')
		}
	case 'x', 'X':
		if base = 16; d.has('#') && n != 0 {
			dst = append(dst, '0', d.verb)
		}
	}
	digits := len(dst)
	if dst = strconv.AppendUint(dst, n, base); d.verb == 'X' {
		pattern.SwapCase(dst[digits:], dst[digits:], 'a')
	}
	if d.precision >= 0 {
		return d.pad(insertRun(dst, digits, '0', max(d.precision-len(dst[digits:]), 0)), start, -1)
	}
	return d.pad(dst, start, digits)
}

func (d *directive) appendFloat(dst []byte, x float64) []byte {
	start, precision := len(dst), d.precision
	if precision < 0 {
		precision = 6
	}
	dst = d.appendSign(dst, math.Signbit(x))
	digits, zerosAt, verb := len(dst), len(dst), d.verb|0x20
	switch x = math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		dst, zerosAt = text.AppendFloat(dst, x, 64), -1
	case d.has('#'):
		dst = fmt.Appendf(dst, "%#.*"+string(verb), precision, x)
	default:
		dst = strconv.AppendFloat(dst, x, verb, precision, 64)
	}
	if verb != d.verb {
		pattern.SwapCase(dst[digits:], dst[digits:], 'a')
	}
	return d.pad(dst, start, zerosAt)
}

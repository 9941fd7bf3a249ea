package bind

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

func literal(l *parse.Literal) (*expr.Const, error) {
	switch l.Kind {
	case parse.Null:
		return expr.Null(), nil
	case parse.Bool:
		return expr.NewConst(types.Bool, expr.Bool(l.Text == "true").Value), nil
	case parse.String:
		return expr.Text(l.Text), nil
	}
	return number(l.Text)
}

// number gives an integer the narrowest type that holds it, and anything else Float64.
func number(spelling string) (*expr.Const, error) {
	digits, negative := strings.CutPrefix(strings.TrimPrefix(spelling, "+"), "-")
	base := 10 // a leading zero does not mean octal
	if len(digits) > 2 && digits[0] == '0' && strings.ContainsRune("xXbB", rune(digits[1])) {
		base = 0
	}
	if magnitude, err := strconv.ParseUint(digits, base, 64); err == nil {
		if !negative || magnitude == 0 {
			return expr.Unsigned(magnitude), nil
		}
		if magnitude <= 1<<63 {
			return expr.Signed(-int64(magnitude)), nil
		}
	}
	value, err := strconv.ParseFloat(digits, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		huge, ok := new(big.Int).SetString(digits, base)
		if !ok {
			return nil, fmt.Errorf("%s is not a number", spelling)
		}
		value, _ = huge.Float64()
	}
	if math.IsNaN(value) {
		value = text.NaN()
	} else if negative {
		value = -value
	}
	return expr.NewConst(types.Float64, vector.Of(value)), nil
}

// signLiterals retypes the UInt64 constants that are to share a type with signed integers,
// if they fit Int64. Otherwise [-1, 5000000000] would have no common type.
func signLiterals(values []expr.Expr) {
	if !slices.ContainsFunc(values, func(e expr.Expr) bool { return e.Type().Bare().IsSigned() }) {
		return
	}
	for i, value := range values {
		if c, ok := value.(*expr.Const); ok && c.Type() == types.UInt64 {
			if n := vector.At[uint64](c.Value, 0); n > math.MaxUint32 && n <= math.MaxInt64 {
				values[i] = expr.Signed(int64(n))
			}
		}
	}
}

// constant binds and evaluates an expression that must not depend on the row.
func (s *scope) constant(e parse.Expr) (*expr.Const, error) {
	bound, err := s.expr(e)
	if err != nil {
		return nil, err
	}
	return s.evaluate(bound)
}

// count evaluates a number of rows. An absent one is fallback.
func (s *scope) count(e parse.Expr, clause string, fallback uint64) (uint64, error) {
	if e == nil {
		return fallback, nil
	}
	value, err := s.constant(e)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", clause, err)
	}
	if value.Type().Bare().IsNumber() {
		exact, err := s.exactly(value, types.UInt64)
		if err != nil {
			return 0, err
		}
		if !vector.IsNull(exact, 0) {
			return vector.At[uint64](exact.Values, 0), nil
		}
	}
	return 0, fmt.Errorf("%s must be a whole number that is not negative, not %s", clause, value)
}

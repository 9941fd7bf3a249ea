package golden

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An errorKind ties some of ClickHouse's error codes to the wording of our errors of that kind.
type errorKind struct {
	codes, wording *regexp.Regexp
}

func kind(codes, wording string) errorKind {
	return errorKind{regexp.MustCompile("^(" + codes + ")$"), regexp.MustCompile(wording)}
}

// earlyKinds stop a query before it computes anything. A case that is about something else
// would test nothing if it met one, so each passes only for its own codes.
var earlyKinds = []errorKind{
	kind(`SYNTAX_ERROR|WITH_TIES_WITHOUT_ORDER_BY`, `syntax error at line`),
	kind(`UNKNOWN_IDENTIFIER|NO_SUCH_COLUMN_IN_TABLE|THERE_IS_NO_COLUMN`, `unknown column`),
	kind(`UNKNOWN_TABLE`, `unknown table "`),
	kind(`UNKNOWN_DATABASE`, `unknown database`),
	kind(`UNKNOWN_(AGGREGATE_)?FUNCTION`, `unknown (aggregate |table )?function`),
	kind(`UNKNOWN_SETTING`, `unknown setting`),
	kind(`NOT_IMPLEMENTED|UNSUPPORTED_.*|SUPPORT_IS_DISABLED`, `not supported: `),
	kind(`READONLY`, `is read-only`),
	kind(`CORRUPTED_DATA|CHECKSUM_DOESNT_MATCH`, `corrupt data: `),
	kind(`NUMBER_OF_ARGUMENTS_DOESNT_MATCH|TOO_(FEW|MANY)_ARGUMENTS_FOR_FUNCTION|AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS`,
		`number of (arguments|parameters)`),
	kind(typeCodes, `illegal types of arguments|there is no (common type|conversion)`),
}

const typeCodes = `ILLEGAL_TYPE_.*|ILLEGAL_COLUMN|NO_COMMON_TYPE|TYPE_MISMATCH|CANNOT_CONVERT_TYPE|BAD_TYPE_OF_FIELD`

// otherKinds have wording that may also suit a code that no kind lists, such as BAD_ARGUMENTS.
var otherKinds = []errorKind{
	kind(typeCodes, `\btypes?\b|constant|must be an? |it (takes|needs) |has no (member|such field)`),
	kind(`NUMBER_OF_ARGUMENTS_DOESNT_MATCH|TOO_(FEW|MANY)_ARGUMENTS_FOR_FUNCTION`, `(takes|needs) .*(argument|parameter)`),
	kind(`CANNOT_(PARSE|READ|CONVERT|INSERT)_.*|ATTEMPT_TO_READ_AFTER_EOF|INCORRECT_DATA|TYPE_MISMATCH|UNKNOWN_ELEMENT_OF_ENUM`,
		`cannot (convert|read|parse|decode)|converting |invalid |escape`),
	kind(`DECIMAL_OVERFLOW`, `overflow|cannot convert`),
	kind(`ILLEGAL_DIVISION`, `division by zero|quotient`),
	kind(`SIZES_OF_ARRAYS_DONT_MATCH`, `same (length|size)|differ.* (length|size)`),
	kind(`ILLEGAL_AGGREGATION|NOT_AN_AGGREGATE`, `(aggregate|window) function`),
	kind(`AMBIGUOUS_.*`, `ambiguous`),
	kind(`INCORRECT_RESULT_OF_SCALAR_SUBQUERY`, `scalar subquery`),
	kind(`CANNOT_COMPILE_REGEXP`, `cannot compile`),
	kind(`TOO_DEEP_.*|TOO_MANY_(ROWS|BYTES).*|.*_EXCEEDED`, `limit exceeded: `),
}

// compareError checks that a query failed as it did in ClickHouse.
func (c *Case) compareError(queryErr error) error {
	message, code := queryErr.Error(), c.Answer.Error
	switch {
	case strings.Contains(message, "internal error"):
		return fmt.Errorf("want the error %s, got: %w", code, queryErr)
	case c.OurError != "" && !strings.Contains(message, c.OurError):
		return fmt.Errorf("want an error with %q, got: %w", c.OurError, queryErr)
	case c.OurError == "" && !isOfKind(message, code):
		return fmt.Errorf("want an error like %s, got: %w\nif that has the same cause, put %q and some of its words above the query",
			code, queryErr, ourErrorPrefix)
	}
	return nil
}

func isOfKind(message, code string) bool {
	if strings.Contains(message, "("+code+")") { // ClickHouse itself was asked
		return true
	}
	worded := func(k errorKind) bool { return k.wording.MatchString(message) }
	listed := func(k errorKind) bool { return k.codes.MatchString(code) }
	if first := slices.IndexFunc(earlyKinds, worded); first >= 0 {
		return listed(earlyKinds[first])
	}
	return slices.ContainsFunc(otherKinds, func(k errorKind) bool { return listed(k) && worded(k) }) ||
		!slices.ContainsFunc(earlyKinds, listed) && !slices.ContainsFunc(otherKinds, listed)
}

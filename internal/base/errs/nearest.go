package errs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestHintedName keeps the quadratic edit distance away from hostile names.
const longestHintedName = 256

var errUnknown = errors.New("unknown")

// Unknown reports a name that is not among known, and suggests the nearest one.
func Unknown(what, name string, known []string) error {
	return fmt.Errorf("%w %s %q%s", errUnknown, what, name, Hint(name, known))
}

// Hint returns `; did you mean "x"?` for the known name nearest to name, or "" if none is near.
func Hint(name string, known []string) string {
	if len(name) > longestHintedName {
		return ""
	}
	lower := strings.ToLower(name)
	nearest, least := "", len(name)/3+2
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(lower, strings.ToLower(candidate))
		if distance < least && distance < len(name) || distance == least && candidate < nearest {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}

package function_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function"
)

func TestMissingFunctionsAreToldFromTypos(t *testing.T) {
	for name, want := range map[string]string{
		"regionToCity":             `ClickHouse's function "regionToCity"`,
		"fqdn":                     `ClickHouse's function "fqdn"`,
		"sumArrayOrNullResampleIf": `ClickHouse's function "sumArrayOrNullResampleIf"`,
		"regionToCty":              `unknown function "regionToCty"; did you mean "regionToCity"?`,
		"regionToCityIf":           `unknown function "regionToCityIf"`,
		"regiontocity":             `did you mean "regionToCity"?`,
		"ourOwm":                   `did you mean "ourOwn"?`,
	} {
		err := function.NotFound("function", name, []string{"ourOwn"})
		if !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

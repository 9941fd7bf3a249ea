package settings

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
)

type field struct {
	index   []int
	choices []string
}

var fields = sync.OnceValue(func() map[string]field {
	byName := make(map[string]field)
	for _, f := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if words := strings.Split(f.Tag.Get("setting"), ","); words[0] != "" {
			byName[words[0]] = field{f.Index, words[1:]}
		}
	}
	return byName
})

// Set changes a setting to the value that text spells.
func (s *Settings) Set(name, text string) error {
	name = withoutAlias(name)
	f, honoured := fields()[name]
	if !honoured {
		return s.accept(name, text)
	}
	if name == "max_threads" && strings.HasPrefix(text, "auto") {
		text = "0"
	}
	if err := f.set(reflect.ValueOf(s).Elem().FieldByIndex(f.index), text); err != nil {
		return fmt.Errorf("setting %s: %w", name, err)
	}
	return nil
}

// Get returns the text of a setting.
func (s *Settings) Get(name string) (text string, known bool) {
	name = withoutAlias(name)
	f, honoured := fields()[name]
	if !honoured {
		return s.acceptedText(name)
	}
	switch value := reflect.ValueOf(s).Elem().FieldByIndex(f.index).Interface().(type) {
	case bool:
		return boolText(value), true
	case time.Duration:
		return strconv.FormatFloat(value.Seconds(), 'f', -1, 64), true
	case *calendar.Zone:
		return value.Name(), true
	default:
		return fmt.Sprint(value), true
	}
}

func (f field) set(target reflect.Value, text string) (err error) {
	switch value := target.Addr().Interface().(type) {
	case *bool:
		*value, err = parseBool(text)
	case *Character:
		if len(text) != 1 {
			return fmt.Errorf("%q is not one character", text)
		}
		*value = Character(text)
	case *Text:
		*value = Text(text)
	case *string:
		i := slices.IndexFunc(f.choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if i < 0 {
			return fmt.Errorf("%q is not one of %q", text, f.choices)
		}
		*value = f.choices[i]
	case *time.Duration:
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || !(0 <= seconds && seconds < 1e9) {
			return fmt.Errorf("%q is not a number of seconds", text)
		}
		*value = time.Duration(seconds * float64(time.Second))
	case **calendar.Zone:
		zone, err := calendar.LoadZone(text)
		if err != nil {
			return err
		}
		*value = zone
	default:
		size, err := ParseSize(text)
		target.SetInt(size)
		return err
	}
	return err
}

func boolText(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

func parseBool(text string) (bool, error) {
	value, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		return false, fmt.Errorf("%q is not 0, 1, true or false", text)
	}
	return value, nil
}

// ParseSize reads a count that may end in k, M, G or T, or in Ki, Mi, Gi or Ti.
func ParseSize(text string) (int64, error) {
	digits, binary := strings.CutSuffix(strings.TrimSuffix(text, "B"), "i")
	scale, step := int64(1), int64(1000)
	if binary {
		step = 1024
	}
	if n := len(digits); n > 0 {
		power := strings.Index("KMGT", strings.ToUpper(digits[n-1:])) + 1
		for range power {
			scale, digits = scale*step, text[:n-1]
		}
	}
	number, err := strconv.ParseInt(digits, 10, 64)
	if x, floatErr := strconv.ParseFloat(text, 64); err != nil && floatErr == nil && 0 <= x && x <= math.MaxUint64 && x == math.Trunc(x) {
		return int64(min(x, 1<<62)), nil // 1e9, or the largest UInt64 for no limit
	}
	if err != nil || number < 0 || number > (1<<63-1)/scale {
		return 0, fmt.Errorf("%q is not a count", text)
	}
	return number * scale, nil
}

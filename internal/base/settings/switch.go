package settings

import "reflect"

// IsSwitch reports whether the named setting is honoured, and either on or off.
func IsSwitch(name string) bool {
	f, honoured := fields()[name]
	return honoured && reflect.TypeFor[Settings]().Field(f.index).Type.Kind() == reflect.Bool
}

// IsOn returns the position of a switch.
func (s *Settings) IsOn(name string) bool {
	return reflect.ValueOf(s).Elem().Field(fields()[name].index).Bool()
}

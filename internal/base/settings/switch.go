package settings

import "reflect"

// IsSwitch reports whether the named setting is either on or off.
func IsSwitch(name string) bool {
	if f, honoured := fields()[name]; honoured {
		return reflect.TypeFor[Settings]().FieldByIndex(f.index).Type.Kind() == reflect.Bool
	}
	return Define(name).Type == "Bool"
}

// IsOn returns the position of a switch.
func (s *Settings) IsOn(name string) bool {
	if f, honoured := fields()[name]; honoured {
		return reflect.ValueOf(s).Elem().FieldByIndex(f.index).Bool()
	}
	text, _ := s.Get(name)
	return text == boolText(true)
}

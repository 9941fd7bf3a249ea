package settings

// IsSwitch reports whether the named setting is either on or off.
func (s *Settings) IsSwitch(name string) bool {
	probe := *s
	text, honoured := probe.Get(name)
	return honoured && (text == "0" || text == "1" || text == "true" || text == "false") && probe.Set(name, "true") == nil
}

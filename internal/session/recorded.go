package session

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
)

// initialSettings returns the user's settings, with the server's recorded ones where they are silent.
func (s *Instance) initialSettings() (settings.Settings, error) {
	initial, server := s.options.Settings, s.catalog.Server()
	if initial.WriterZone == nil && server.Timezone != "" {
		// A server records its configuration before it checks it, and does not start in an unknown zone.
		if zone, err := calendar.LoadZone(server.Timezone); err == nil {
			if initial.WriterZone = zone; !slices.Contains(s.options.Stated, "session_timezone") {
				initial.SessionZone = zone
			}
		}
	}
	err := initial.Adopt(server.Profile, s.options.Stated)
	return initial, err
}

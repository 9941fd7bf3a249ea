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

// serverSession returns a session that has none of the user's settings, as the server loads its dictionaries in.
func (s *Instance) serverSession() *Session {
	session := s.NewSession()
	own := settings.Defaults()
	if zone := session.settings.WriterZone; zone != nil {
		own.WriterZone, own.SessionZone = zone, zone
	}
	session.refusal = own.Adopt(s.catalog.Server().Profile, s.options.Stated)
	session.settings = own
	return session
}

package session

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// initialSettings returns the user's settings, with the server's recorded ones where they are silent.
func (s *Instance) initialSettings(ctx context.Context) (settings.Settings, error) {
	initial, server := s.options.Settings, s.catalog.Server(ctx)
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
func (s *Instance) serverSession(ctx context.Context) *Session {
	session := s.NewSession(ctx)
	own := settings.Defaults()
	if zone := session.settings.WriterZone; zone != nil {
		own.WriterZone, own.SessionZone = zone, zone
	}
	if !vfs.IsInterruption(session.refusal) {
		session.refusal = own.Adopt(s.catalog.Server(ctx).Profile, s.options.Stated)
	}
	session.settings = own
	return session
}

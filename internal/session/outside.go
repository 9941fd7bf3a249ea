package session

import (
	"context"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// CheckOutside refuses an absolute path without links that lies in the opened place or on one of its disks.
func (s *Session) CheckOutside(ctx context.Context, path string) error {
	protected := s.instance.temporary
	disks, _ := s.instance.catalog.Disks(ctx) // if they are unknown, no query reads them
	for _, root := range disks {
		if root != (vfs.Path{}) {
			protected.Data = append([]string{root.String()}, protected.Data...)
		}
	}
	return protected.CheckOutside(path)
}

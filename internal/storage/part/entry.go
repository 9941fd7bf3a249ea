package part

import "github.com/mergetree/mergetree/internal/storage/vfs"

// ParseEntry reads the name of a part's directory, in both forms.
// Few fit both, and for those the table's own comes first.
func ParseEntry(entry vfs.Entry, dated bool) (Info, bool) {
	if !entry.Dir && !entry.Link {
		return Info{}, false
	}
	if info, ok := ParseName(entry.Name, dated); ok {
		return info, true
	}
	return ParseName(entry.Name, !dated)
}

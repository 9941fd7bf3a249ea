package disks

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/parse"
)

const (
	// Default names the disk that is the data directory, and the policy of tables that name none.
	Default = "default"

	stockPath   = "/var/lib/clickhouse"
	maxWrapping = 8 // ends a cycle of disks that wrap each other
)

// A Policy is the disks that a table's parts, or a database's definitions, may lie on.
type Policy struct {
	// TableDisk is set if the root of the one disk is the table's directory.
	TableDisk bool

	setting string // as a definition would state it, for messages
	disks   []disk // none if the setting names a policy that is not recorded
}

// A disk is one as the server had it: any caches and encrypted disks, and last the one that stores.
type disk []layer

// A layer has no Type if it is not recorded, and no name if it is a disk(...) without one.
type layer struct {
	name string
	serverconfig.Disk
}

func (d disk) name() string { return d[0].name }
func (d disk) base() layer  { return d[len(d)-1] }

// isRemote reports whether the disk keeps not even its folders on the server's machine.
func (d disk) isRemote() bool { return d.base().Storage != "" && !d.base().HasStubs() }

// hasGeneratedName reports whether the disk's stubs are in a folder that the server has named.
func (d disk) hasGeneratedName() bool {
	return d.base().HasStubs() && d.base().name == "" && d.base().MetadataPath == ""
}

// below returns the folder that the encrypted disks among some layers take within the next.
func (d disk) below() (folder string) {
	for _, l := range d {
		if l.Type == "encrypted" {
			folder = path.Join(l.Path, folder)
		}
	}
	return folder
}

// path returns where the server had the disk's tree of folders, or "" if that is unknown or nowhere.
func (d disk) path(server *serverconfig.Config) string {
	var top string
	switch base := d.base(); {
	case base.Type == "local":
		top = base.Path
	case base.HasStubs() && !d.hasGeneratedName():
		top = cmp.Or(base.MetadataPath, path.Join(serverPath(server), stubsFolder, base.name))
	}
	if top == "" {
		return ""
	}
	return path.Join(top, d.below())
}

// Choose returns the policy that a table's setting disk or storage_policy selects, or else the
// one that the server has for tables which state neither.
func Choose(server *serverconfig.Config, settings []parse.Setting, replicated bool) Policy {
	values := map[string]string{}
	var inline *parse.Call
	for _, setting := range settings {
		if call, ok := setting.Value.(*parse.Call); ok && setting.Name == "disk" {
			inline = call
		}
		values[setting.Name] = textOf(setting.Value)
	}
	tableDisk := isOn(values["table_disk"])
	if inline != nil {
		return Policy{tableDisk, "disk = disk(...)", []disk{inlineDisk(server, inline)}}
	}
	if values["disk"] == "" && values["storage_policy"] == "" {
		values = server.TableDefaults(replicated)
	}
	if name := values["disk"]; name != "" {
		p := OneDisk(server, name)
		p.TableDisk = tableDisk
		return p
	}
	name := cmp.Or(values["storage_policy"], Default)
	names := server.Policies[name]
	if names == nil && name == Default {
		names = []string{Default}
	}
	return newPolicy(server, fmt.Sprintf("storage_policy = '%s'", name), names)
}

// OneDisk returns the policy that has only the disk of that name.
func OneDisk(server *serverconfig.Config, name string) Policy {
	return newPolicy(server, fmt.Sprintf("disk = '%s'", name), []string{name})
}

// IsDataDirectory reports whether the policy's only disk is the data directory.
func (p Policy) IsDataDirectory(server *serverconfig.Config) bool {
	return len(p.disks) == 1 && p.disks[0].path(server) == serverPath(server)
}

// IsWrapped reports whether any of the policy's disks is recorded as encrypted, or as having stubs.
func (p Policy) IsWrapped() bool {
	return slices.ContainsFunc(slices.Concat(p.disks...), func(l layer) bool { return l.Type == "encrypted" || l.HasStubs() })
}

func newPolicy(server *serverconfig.Config, setting string, names []string) Policy {
	p := Policy{setting: setting}
	for _, name := range names {
		p.disks = append(p.disks, namedDisk(server, name))
	}
	return p
}

func serverPath(server *serverconfig.Config) string {
	return path.Clean(cmp.Or(server.Path, stockPath))
}

func namedDisk(server *serverconfig.Config, name string) (d disk) {
	for range maxWrapping {
		recorded, ok := server.Disks[name]
		if name == Default && (!ok || recorded.Type == "local") {
			recorded = serverconfig.Disk{Type: "local", Path: serverPath(server)}
		}
		if d = append(d, layer{name, recorded}); !recorded.IsWrapper() {
			break
		}
		name = recorded.Wraps
	}
	return d
}

// inlineDisk reads disk(type = local, path = '...'), whose argument disk may be another such call.
func inlineDisk(server *serverconfig.Config, call *parse.Call) disk {
	var properties []serverconfig.Property
	var name string
	var wrapped disk
	for _, arg := range call.Args {
		pair, ok := arg.(*parse.Call)
		if !ok || len(pair.Args) != 2 {
			continue
		}
		property := serverconfig.Property{Name: textOf(pair.Args[0]), Value: textOf(pair.Args[1])}
		if inner, ok := pair.Args[1].(*parse.Call); ok && inner.Name == "disk" {
			wrapped = inlineDisk(server, inner)
		} else if property.Name == "name" {
			name = property.Value
		}
		properties = append(properties, property)
	}
	own := layer{name, serverconfig.NewDisk(properties)}
	if own.IsWrapper() && wrapped == nil {
		wrapped = namedDisk(server, own.Wraps)
	}
	return slices.Concat(disk{own}, wrapped)
}

func isOn(value string) bool { return value == "1" || strings.EqualFold(value, "true") }

func textOf(e parse.Expr) string {
	switch e := e.(type) {
	case *parse.Literal:
		return e.Text
	case *parse.Ident:
		return strings.Join(e.Parts, ".")
	}
	return ""
}

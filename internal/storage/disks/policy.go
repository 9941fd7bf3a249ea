package disks

import (
	"cmp"
	"fmt"
	"path"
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
	setting string // as a definition would state it, for messages
	disks   []disk // none if the setting names a policy that is not recorded
}

// A disk is one where the server had it.
type disk struct {
	name   string
	path   string // of its tree of folders; empty if it keeps none on the server's machine
	opaque string // what kind of disk it is, if its files are not the data itself
}

// Choose returns the policy that a table's setting disk or storage_policy selects, or else the
// one that the server has for tables which state neither.
func Choose(server *serverconfig.Config, settings []parse.Setting, replicated bool) Policy {
	values := map[string]string{}
	for _, setting := range settings {
		if inline, ok := setting.Value.(*parse.Call); ok && setting.Name == "disk" {
			return Policy{"disk = disk(...)", []disk{inlineDisk(server, inline)}}
		}
		values[setting.Name] = textOf(setting.Value)
	}
	if values["disk"] == "" && values["storage_policy"] == "" {
		values = server.TableDefaults(replicated)
	}
	if name := values["disk"]; name != "" {
		return OneDisk(server, name)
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
	return len(p.disks) == 1 && p.disks[0].path == serverPath(server)
}

func newPolicy(server *serverconfig.Config, setting string, names []string) Policy {
	p := Policy{setting: setting}
	for _, name := range names {
		p.disks = append(p.disks, namedDisk(server, name, 0))
	}
	return p
}

func serverPath(server *serverconfig.Config) string {
	return path.Clean(cmp.Or(server.Path, stockPath))
}

// namedDisk gives a disk that is not recorded no path, so that only the user can say where it is.
func namedDisk(server *serverconfig.Config, name string, depth int) disk {
	recorded, ok := server.Disks[name]
	switch {
	case name == Default && (!ok || recorded.Type == "local"):
		return disk{name: name, path: serverPath(server)}
	case !ok || depth == maxWrapping:
		return disk{name: name}
	}
	return describe(server, name, recorded, func() disk { return namedDisk(server, recorded.Wraps, depth+1) })
}

// inlineDisk reads disk(type = local, path = '...'), whose argument disk may be another such call.
func inlineDisk(server *serverconfig.Config, call *parse.Call) disk {
	properties := map[string]string{}
	wrapped := func() disk { return namedDisk(server, properties["disk"], 0) }
	for _, arg := range call.Args {
		pair, ok := arg.(*parse.Call)
		if !ok || len(pair.Args) != 2 {
			continue
		}
		properties[textOf(pair.Args[0])] = textOf(pair.Args[1])
		if inner, ok := pair.Args[1].(*parse.Call); ok && inner.Name == "disk" {
			wrapped = func() disk { return inlineDisk(server, inner) }
		}
	}
	return describe(server, properties["name"], serverconfig.NewDisk(properties), wrapped)
}

func describe(server *serverconfig.Config, name string, config serverconfig.Disk, wrapped func() disk) disk {
	d := disk{name: name}
	switch config.Type {
	case "local":
		d.path = config.Path
	case "cache":
		return wrapped()
	case "encrypted":
		if d.opaque = "an encrypted disk"; wrapped().path != "" {
			d.path = path.Join(wrapped().path, config.Path)
		}
	default:
		if d.opaque = "object storage"; config.MetadataType == "local" && name != "" {
			d.path = cmp.Or(config.MetadataPath, path.Join(serverPath(server), stubsFolder, name))
		}
	}
	return d
}

func textOf(e parse.Expr) string {
	switch e := e.(type) {
	case *parse.Literal:
		return e.Text
	case *parse.Ident:
		return strings.Join(e.Parts, ".")
	}
	return ""
}

package extract

import (
	"encoding/xml"
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/writer/dump"
)

// A server is what answers depend on in the source's configuration. It holds no address and no secret.
type server struct {
	config, users element
}

// An element is a node of a configuration file.
type element struct {
	XMLName  xml.Name
	Text     string `xml:",chardata"`
	Children []element
}

func leaf(name, text string) element { return element{XMLName: xml.Name{Local: name}, Text: text} }

func branch(name string, children ...element) element {
	return element{XMLName: xml.Name{Local: name}, Children: children}
}

func leaves(values map[string]string, keep func(name string) bool) (list []element) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if keep(name) {
			list = append(list, leaf(name, values[name]))
		}
	}
	return list
}

func (x *extraction) describeServer(d *session.Direct) *server {
	recorded := d.Catalog.Server(d.Context)
	isPublic := func(name string) bool { return !secret.InSetting(name, recorded.Macros[name]) }
	config := []element{branch("macros", leaves(recorded.Macros, isPublic)...), clusters(d)}
	if zone := d.Env.Settings.WriterZone; zone != nil {
		config = append(config, leaf("timezone", zone.Name()))
		if zone.Name() != "UTC" {
			x.schema.Note("ClickHouse must open this in the time zone %s, in which the keys were computed", zone.Name())
		}
	}
	if slices.ContainsFunc(x.schema.Objects, func(o *dump.Object) bool { return o.Database == d.Env.Database }) {
		config = append(config, leaf("default_database", d.Env.Database))
	}
	profile := branch("default", leaves(recorded.Profile, settings.ChangesAnswers)...)
	return &server{branch("clickhouse", config...), branch("clickhouse", branch("profiles", profile))}
}

// clusters lists those that are this server alone, for the views and queries that call cluster().
func clusters(d *session.Direct) element {
	all := branch("remote_servers")
	for _, name := range slices.Sorted(maps.Keys(d.Catalog.Server(d.Context).Clusters)) {
		if database, ok := dump.OnlyShard(d.Context, d.Catalog, name); ok {
			replica := branch("replica", leaf("host", "localhost"), leaf("port", "9000"), leaf("default_database", database))
			all.Children = append(all.Children, branch(name, branch("shard", replica)))
		}
	}
	return all
}

func (e element) file() ([]byte, error) {
	text, err := xml.MarshalIndent(e, "", "  ")
	return append(text, '\n'), err
}

package extract

import (
	"encoding/xml"
	"maps"
	"regexp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/parse"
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
	config := []element{branch("macros", leaves(recorded.Macros, func(string) bool { return true })...), x.clusters(d)}
	if zone := d.Env.Settings.WriterZone; zone != nil {
		config = append(config, leaf("timezone", zone.Name()))
		if zone.Name() != "UTC" {
			x.note("ClickHouse must open this in the time zone %s, in which the keys were computed", zone.Name())
		}
	}
	if slices.ContainsFunc(x.schema.Objects, func(o *dump.Object) bool { return o.Database == d.Env.Database }) {
		config = append(config, leaf("default_database", d.Env.Database))
	}
	profile := branch("default", leaves(recorded.Profile, settings.ChangesAnswers)...)
	return &server{branch("clickhouse", config...), branch("clickhouse", branch("profiles", profile))}
}

// clusters lists those whose shards are all in the source, each as this server alone.
func (x *extraction) clusters(d *session.Direct) element {
	recorded := d.Catalog.Server(d.Context)
	names := slices.Collect(maps.Keys(recorded.Clusters))
	for _, o := range x.schema.Objects {
		if o.Holder != nil && o.Kind == catalog.Distributed {
			names = append(names, recorded.Expand(o.Link.Cluster))
			x.note("ClickHouse reads Distributed tables from the hosts that its own configuration lists for their cluster")
		}
	}
	slices.Sort(names)
	all := branch("remote_servers")
	for _, name := range slices.Compact(names) {
		shards, err := d.Catalog.ClusterShares(d.Context, name, false, func(string) (none parse.TableName, _ bool) { return none, false })
		if err != nil || len(shards) > 1 && shards[0].Host != "" || !isElementName.MatchString(name) { // a query of the extract then says what is missing
			continue
		}
		cluster := branch(name)
		for _, shard := range shards {
			replica := branch("replica", leaf("host", "localhost"), leaf("port", "9000"))
			if shard.Database != "" {
				replica.Children = append(replica.Children, leaf("default_database", shard.Database))
			}
			cluster.Children = append(cluster.Children, branch("shard", replica))
		}
		all.Children = append(all.Children, cluster)
	}
	return all
}

var isElementName = regexp.MustCompile(`^[\pL_][\pL\d_.-]*$`)

func (e element) file() ([]byte, error) {
	text, err := xml.MarshalIndent(e, "", "  ")
	return append(text, '\n'), err
}

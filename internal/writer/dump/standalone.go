package dump

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/planner/dictsource"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/parse"
)

// queueEngines take rows from elsewhere as soon as a server has loaded them.
var queueEngines = []string{"Kafka", "RabbitMQ", "NATS", "FileLog", "S3Queue", "AzureQueue"}

// MakeStandalone changes the definitions so that a server without Keeper, disks, keys or users of
// the source's takes them, and then neither deletes nor fetches a row of its own accord.
func (s *Schema) MakeStandalone(ctx context.Context, source *catalog.Catalog) {
	s.Databases = slices.DeleteFunc(s.Databases, func(create *parse.CreateDatabase) bool {
		foreign := create.Engine != nil && !place.KeepsFiles(create.Engine.Name)
		if foreign {
			s.Note("database %s is left out: its engine %s keeps the tables elsewhere", create.Name.Database, create.Engine.Name)
		}
		create.Engine, create.Settings = nil, nil
		return foreign
	})
	for _, o := range s.Objects {
		if create, ok := o.Statement.(*parse.CreateTable); ok && o.Kind == catalog.Distributed {
			s.localize(ctx, source, o, &create.Storage)
		}
	}
	s.Objects = slices.DeleteFunc(s.Objects, func(o *Object) bool {
		if view, ok := o.Statement.(*parse.CreateView); ok {
			if view.Security = ""; view.Refresh != "" {
				s.stopRefreshing(o, view)
			}
		}
		switch create := o.Statement.(type) {
		case *parse.CreateTable:
			return create.Engine != nil && o.Holder != nil && !s.detachStorage(o, &create.Schema, &create.Storage)
		case *parse.CreateView:
			return create.Engine != nil && o.Holder != nil && !s.detachStorage(o, &create.Schema, &create.Storage)
		case *parse.CreateDictionary:
			if o.Dictionary != nil && dictsource.IsHere(source.Server(ctx), o.Dictionary.Source) {
				create.Body = withoutAddress(create.Body)
			} else {
				s.Note("dictionary %s has its source elsewhere, which ClickHouse asks when a query uses it", o)
			}
		}
		return false
	})
}

// stopRefreshing makes a table of a refreshable view, since a refresh would replace its rows.
func (s *Schema) stopRefreshing(o *Object, view *parse.CreateView) {
	s.Note("%s is a table, not a view with REFRESH %s", o, view.Refresh)
	table := &parse.CreateTable{Definition: view.Definition, Schema: view.Schema, Storage: view.Storage}
	if o.Statement = table; o.Holder == nil {
		table.Storage = standingFor(o.Target)
	}
}

// OnlyShard reports whether a cluster is the source's server alone, and returns its default database there.
func OnlyShard(ctx context.Context, source *catalog.Catalog, cluster string) (database string, ok bool) {
	noTable := func(string) (parse.TableName, bool) { return parse.TableName{}, false }
	shares, err := source.ClusterShares(ctx, cluster, false, noTable)
	if err != nil || len(shares) != 1 {
		return "", false
	}
	return shares[0].Database, true
}

// localize has a Distributed table do without its cluster, if that loses no rows.
func (s *Schema) localize(ctx context.Context, source *catalog.Catalog, o *Object, storage *parse.Storage) {
	link := o.Holder.Link
	database, ok := OnlyShard(ctx, source, link.Cluster)
	if !ok {
		s.Note("%s reads from the hosts of cluster %s, wherever that is configured; with local_shard=1 it would read this shard", o, link.Cluster)
		storage.Engine.Args = storage.Engine.Args[:min(len(storage.Engine.Args), 4)] // the fifth is a storage policy
		return
	}
	s.Note("Distributed tables are Merge tables over their local ones, so that they need no cluster")
	local := parse.TableName{Database: cmp.Or(link.Database, database, o.Database), Table: link.Table}
	*storage = standingFor(local)
	for _, other := range s.Objects { // a Merge table takes no INSERT
		if view, ok := other.Statement.(*parse.CreateView); ok && view.To == nameOf(o.Table) {
			view.To = local
		}
	}
}

// standingFor returns an engine that reads another table.
func standingFor(table parse.TableName) parse.Storage {
	database, pattern := &parse.Literal{Kind: parse.String, Text: table.Database}, literalOf("^"+regexp.QuoteMeta(table.Table)+"$")
	return parse.Storage{Engine: &parse.Engine{Name: "Merge", Args: []parse.Expr{database, pattern}}}
}

// detachStorage reports whether the table can stay.
func (s *Schema) detachStorage(o *Object, schema *parse.Schema, storage *parse.Storage) bool {
	switch engine := storage.Engine; {
	case o.Holder.Kind == catalog.MergeTree:
		s.plainEngine(o, engine)
	case o.Holder.Kind == catalog.Log && engine.Name == "Memory":
		s.Note("%s is a StripeLog table, since a Memory table would lose its rows", o)
		*storage = parse.Storage{Engine: &parse.Engine{Name: "StripeLog"}}
	case o.Holder.Kind != catalog.Other:
	case engine.Name == "Memory" || engine.Name == "Buffer":
		s.Note("%s has no rows: those of a %s table are in no file", o, engine.Name)
	case slices.Contains(queueEngines, engine.Name):
		s.Note("%s is a Null table, so that nothing is taken from %s", o, engine.Name)
		*storage = parse.Storage{Engine: &parse.Engine{Name: "Null"}}
	default:
		s.Note("%s is left out: the rows of its engine %s cannot be read from these files", o, engine.Name)
		return false
	}
	storage.Settings = slices.DeleteFunc(storage.Settings, func(setting parse.Setting) bool {
		return slices.Contains([]string{"storage_policy", "disk", "table_disk"}, setting.Name) || encrypts(parse.Format(setting.Value))
	})
	if len(storage.Settings) == 0 {
		storage.Settings = nil // so that the word SETTINGS goes too
	}
	s.dropTTL(o, schema, storage)
	s.dropCodecs(o, schema)
	o.NeedsNewFiles = o.NeedsNewFiles || slices.ContainsFunc(schema.Columns, defaultLacksSecret)
	return true
}

// defaultLacksSecret reports whether a column can no longer be computed for a part that is older than it.
func defaultLacksSecret(column parse.ColumnDef) bool {
	return column.Default != nil && column.DefaultKind != parse.Alias && secret.WasIn(parse.Format(column.Default))
}

func (s *Schema) plainEngine(o *Object, engine *parse.Engine) {
	family := o.Holder.Engine.Family
	if engine.Args = engine.Args[replicaArguments(engine):]; family == catalog.Graphite {
		s.Note("%s is a MergeTree table, since GraphiteMergeTree needs a server's rules and would thin out the rows", o)
		family, engine.Args = catalog.Plain, nil
	}
	if engine.Name = string(family) + "MergeTree"; len(engine.Args) == 0 {
		engine.Args = nil
	}
}

func (s *Schema) dropTTL(o *Object, schema *parse.Schema, storage *parse.Storage) {
	var rules []string
	for _, rule := range storage.TTL {
		rules = append(rules, strings.TrimSpace(parse.Format(rule.Expr)+" "+rule.Action))
	}
	for i, column := range schema.Columns {
		if column.TTL != nil {
			rules, schema.Columns[i].TTL = append(rules, parse.Format(column.TTL)+" for "+column.Name), nil
		}
	}
	if storage.TTL = nil; rules != nil {
		s.Note("%s has no TTL, so that its rows stay; the source has %s", o, strings.Join(rules, ", "))
	}
}

func encrypts(codec string) bool { return strings.Contains(strings.ToUpper(codec), "_GCM_SIV") }

// dropCodecs removes those that need a key, and Quantized, whose extra stream we cannot make.
func (s *Schema) dropCodecs(o *Object, schema *parse.Schema) {
	for i, column := range schema.Columns {
		var kept []parse.Engine
		for _, codec := range column.Codecs {
			switch {
			case encrypts(codec.Name):
				s.Note("column %s of %s has no encrypting codec, so its values are in the clear", column.Name, o)
			case codec.Name == "Quantized":
				s.Note("column %s of %s has its values, but not the codec Quantized", column.Name, o)
			default:
				kept = append(kept, codec)
			}
		}
		o.NeedsNewFiles = o.NeedsNewFiles || len(kept) < len(column.Codecs)
		schema.Columns[i].Codecs = kept
	}
}

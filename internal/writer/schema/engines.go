package schema

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// An engineRule is what ClickHouse allows a table that is not of the MergeTree family.
type engineRule struct {
	args     [2]int // the least and the most
	names    int    // how many of them name a cluster, database or table
	commands []parse.MutationKind
}

var (
	columnCommands = []parse.MutationKind{"ADD COLUMN", "DROP COLUMN", "MODIFY COLUMN"}
	engineRules    = map[string]engineRule{
		"Log": {}, "TinyLog": {}, "StripeLog": {}, "Set": {},
		"Null":        {commands: columnCommands},
		"Memory":      {commands: append([]parse.MutationKind{"RENAME COLUMN", "MODIFY SETTING", "UPDATE", "DELETE"}, columnCommands...)},
		"Join":        {args: [2]int{3, math.MaxInt}, commands: []parse.MutationKind{"DELETE"}},
		"Dictionary":  {args: [2]int{1, 1}},
		"Merge":       {args: [2]int{2, 2}, names: 2, commands: columnCommands},
		"Buffer":      {args: [2]int{9, 12}, names: 2, commands: columnCommands},
		"Distributed": {args: [2]int{3, 5}, names: 3, commands: append([]parse.MutationKind{"RENAME COLUMN"}, columnCommands...)},
	}
	// foreignEngines keep their rows elsewhere. Their tables can be defined, but neither read nor written.
	foreignEngines = strings.Fields(`Alias ArrowFlight ArrowStream AzureBlobStorage AzureQueue COSN DeltaLake DeltaLakeAzure DeltaLakeLocal
		DeltaLakeS3 EmbeddedRocksDB Executable ExecutablePool File FileLog FuzzJSON FuzzQuery GCS GenerateRandom HDFS Hive Hudi Iceberg
		IcebergAzure IcebergHDFS IcebergLocal IcebergS3 JDBC Kafka KeeperMap Loop MaterializedPostgreSQL MongoDB MySQL NATS ODBC OSS Paimon
		PaimonAzure PaimonHDFS PaimonLocal PaimonS3 PostgreSQL QueryRunner RabbitMQ Redis Remote RemoteSecure S3 S3Queue SQLite TimeSeries URL YTsaurus`)
)

// IsMergeTree reports whether an engine is of that family. Nil stands for the default, which is.
func IsMergeTree(engine *parse.Engine) bool {
	return engine == nil || strings.HasSuffix(engine.Name, "MergeTree")
}

func (c Checker) completeStorage(create *parse.CreateTable) error {
	if create.Engine == nil {
		name, _ := c.Runner.Options.Get("default_table_engine")
		create.Engine = &parse.Engine{Name: name}
	}
	if len(create.Engine.Args) == 0 {
		create.Engine.Args = nil
	}
	if IsMergeTree(create.Engine) {
		return completeMergeTree(&create.Storage)
	}
	engine := create.Engine
	rule, isLocal := engineRules[engine.Name]
	switch {
	case !isLocal && !slices.Contains(foreignEngines, engine.Name):
		return errs.Unknown("engine", engine.Name, slices.AppendSeq(append([]string{"MergeTree"}, foreignEngines...), maps.Keys(engineRules)))
	case create.Indexes != nil || create.Projections != nil:
		return fmt.Errorf("the engine %s has no indexes or projections", engine.Name)
	case create.TTL != nil:
		return fmt.Errorf("the engine %s has no TTL", engine.Name)
	case !isLocal:
		return nil
	case cmp.Or(create.OrderBy, create.PrimaryKey, create.PartitionBy, create.SampleBy) != nil:
		return fmt.Errorf("the engine %s has no keys", engine.Name)
	}
	if create.Settings = withoutDiskSettings(create.Settings); engine.Name == "Merge" && len(engine.Args) == 1 {
		engine.Args = []parse.Expr{&parse.Call{Name: "currentDatabase"}, engine.Args[0]}
	}
	if len(engine.Args) < rule.args[0] || len(engine.Args) > rule.args[1] {
		return fmt.Errorf("the engine %s does not take %d arguments", engine.Name, len(engine.Args))
	}
	if engine.Name == "Distributed" {
		engine.Args = engine.Args[:min(len(engine.Args), 4)] // without its storage policy
	}
	return cmp.Or(checkOtherSettings(engine.Name, create.Settings), c.spellNames(engine.Args[:rule.names]))
}

// spellNames makes a string of each argument that is a name, or computes one.
func (c Checker) spellNames(args []parse.Expr) error {
	for i, arg := range args {
		name := columnName(arg)
		if call, ok := arg.(*parse.Call); ok && call.Name == "REGEXP" {
			continue
		}
		if name == "" {
			value, err := c.Binder.Constant(&parse.Call{Name: "toString", Args: []parse.Expr{arg}})
			if err != nil {
				return err
			}
			name = string(vector.StringAt(value.Value, 0))
		}
		args[i] = &parse.Literal{Kind: parse.String, Text: name}
	}
	return nil
}

// completeMergeTree removes what needs a cluster or more disks, and states what ClickHouse would.
func completeMergeTree(storage *parse.Storage) error {
	isLiteral := func(kind parse.LiteralKind) func(parse.Expr) bool {
		return func(e parse.Expr) bool {
			literal, ok := e.(*parse.Literal)
			return ok && literal.Kind == kind
		}
	}
	engine := storage.Engine
	if slices.ContainsFunc(engine.Args, isLiteral(parse.Number)) {
		return fmt.Errorf("that syntax of %s is obsolete; use ORDER BY and PARTITION BY", engine.Name)
	}
	if err := checkTableSettings(storage.Settings); err != nil {
		return err
	}
	written := storage.Settings
	storage.Settings = withSettings(nil, withoutDiskSettings(written))
	if findSetting(written, "index_granularity") == nil {
		storage.Settings = append(storage.Settings, parse.Setting{Name: "index_granularity", Value: number(strconv.Itoa(part.DefaultGranularity))})
	}
	if plain := strings.TrimPrefix(strings.TrimPrefix(engine.Name, "Replicated"), "Shared"); plain != engine.Name {
		if engine.Name = plain; len(engine.Args) >= 2 && isLiteral(parse.String)(engine.Args[0]) {
			engine.Args = append([]parse.Expr(nil), engine.Args[2:]...)
		}
		window := cmp.Or(findSetting(written, replicatedWindow), number(usualWindow))
		storage.Settings = withSettings(storage.Settings, []parse.Setting{{Name: DeduplicationWindow, Value: window}})
	}
	if !catalog.IsMergeTree(engine.Name) {
		return errs.Unknown("engine", engine.Name, []string{"MergeTree", "ReplacingMergeTree", "SummingMergeTree", "AggregatingMergeTree", "CollapsingMergeTree"})
	}
	storage.OrderBy = cmp.Or[parse.Expr](storage.OrderBy, storage.PrimaryKey, &parse.Call{Name: "tuple"})
	storage.TTL = withoutDisks(storage.TTL)
	return nil
}

// CheckCommand refuses a command that a table's engine does not take.
func CheckCommand(table *catalog.Table, command *parse.Command) error {
	kind := command.Kind()
	onlyComment := kind == "MODIFY COLUMN" && (command.Remove == "COMMENT" ||
		command.Column.Comment != "" && reflect.DeepEqual(command.Column, parse.ColumnDef{Name: command.Name, Comment: command.Column.Comment}))
	switch {
	case table.Kind == catalog.MergeTree && !slices.Contains([]string{"QUERY", "REFRESH", "SQL SECURITY", "DEFINER"}, command.Object):
	case kind == "MODIFY COMMENT" || kind == "COMMENT COLUMN" || onlyComment:
	case command.Object == "SETTING" && strings.HasSuffix(table.EngineName, "Queue"):
	case !slices.Contains(engineRules[table.EngineName].commands, kind):
		return fmt.Errorf("table %s has the engine %s, which takes no %s", table, table.EngineName, kind)
	}
	return nil
}

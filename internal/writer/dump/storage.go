package dump

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// shapingSettings begin the names of the table settings that bear on how parts are read, or that
// a definition needs to be accepted. A server's configuration may have given them to every table.
var shapingSettings = []string{
	"index_granularity", "share_nested_offsets", "escape_", "add_minmax_index_", "enable_block_", "deduplicate_merge_projection_mode",
	"allow_tuple_", "allow_nullable_key", "allow_floating_point_", "allow_suspicious_", "allow_summing_", "allow_experimental_reverse_key",
}

// modernize brings a MergeTree table's clauses to the form that a server takes today, whatever its configuration.
func modernize(storage *parse.Storage, table *catalog.Table) {
	if table.Kind != catalog.MergeTree || storage.Engine == nil {
		return
	}
	if table.Engine.OldSyntax { // ([path, replica,] date, [sample,] key, granularity, columns...)
		args, first := storage.Engine.Args, replicaArguments(storage.Engine)
		granularity := first + 2
		if table.SampleBy != nil {
			granularity++
		}
		storage.PartitionBy, storage.OrderBy, storage.SampleBy = table.PartitionKey.Exprs[0], args[granularity-1], table.SampleBy
		storage.Engine.Args = slices.Concat(args[:first], args[granularity+1:])
	}
	if storage.OrderBy == nil && storage.PrimaryKey == nil {
		storage.OrderBy = &parse.Call{Name: "tuple"}
	}
	values := map[string]string{}
	maps.Copy(values, table.Settings)
	if table.Granularity > 0 {
		values["index_granularity"] = strconv.Itoa(table.Granularity)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		stated := slices.ContainsFunc(storage.Settings, func(setting parse.Setting) bool { return setting.Name == name })
		if !stated && slices.ContainsFunc(shapingSettings, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			storage.Settings = append(storage.Settings, parse.Setting{Name: name, Value: literalOf(values[name])})
		}
	}
}

// replicaArguments counts the arguments that give a path in Keeper and a replica's name.
func replicaArguments(engine *parse.Engine) int {
	if len(engine.Args) >= 2 && isString(engine.Args[0]) && isString(engine.Args[1]) {
		return 2
	}
	return 0
}

func isString(e parse.Expr) bool {
	literal, ok := e.(*parse.Literal)
	return ok && literal.Kind == parse.String
}

func literalOf(text string) *parse.Literal {
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		return &parse.Literal{Kind: parse.Number, Text: text}
	}
	return &parse.Literal{Kind: parse.String, Text: text}
}

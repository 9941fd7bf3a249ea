package settings

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// meaningNames are the honoured settings that change answers. The others suit a machine, so a
// server's values for them say nothing about ours.
var meaningNames = []string{
	"session_timezone", "final", "do_not_merge_across_partitions_select_final", "join_use_nulls", "join_default_strictness",
	"group_by_use_nulls", "union_default_mode", "intersect_default_mode", "except_default_mode", "enable_positional_arguments",
	"prefer_column_name_to_alias", "asterisk_include_alias_columns", "asterisk_include_materialized_columns",
	"empty_result_for_aggregation_by_empty_set", "aggregate_functions_null_for_empty", "count_distinct_implementation",
	"optimize_arithmetic_operations_in_aggregate_functions", "transform_null_in", "cast_keep_nullable", "use_variant_as_common_type",
}

// releaseSwitches decide which queries a server accepts, as its release does. We answer as 26.7
// whatever release wrote the data.
var releaseSwitches = []string{"enable_analyzer", "allow_experimental_analyzer", "joined_subquery_requires_alias"}

// Adopt takes from a server's profile the settings that change answers, except those in stated.
// It fails if one is a switch in a position that we do not implement.
func (s *Settings) Adopt(profile map[string]string, stated []string) error {
	for _, name := range slices.Sorted(maps.Keys(profile)) {
		if slices.Contains(stated, name) || slices.Contains(releaseSwitches, name) {
			continue
		}
		// A value that makes no sense is passed over, as the server will have refused it.
		if changed := *s; slices.Contains(meaningNames, name) && changed.Set(name, profile[name]) == nil {
			*s = changed
		}
		implemented, fixed := fixedValues[name]
		if value, err := parseBool(profile[name]); fixed && err == nil && value != implemented {
			return errs.Unsupported("the server's default profile has %s = %t; to query without that, put %[1]s=%[3]t in the DSN", name, value, implemented)
		}
	}
	return nil
}

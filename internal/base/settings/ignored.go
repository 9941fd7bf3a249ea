package settings

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// ignoredPrefixes begin the names of settings that only tune how a server works:
// its caches, logs, optimizer and buffers.
var ignoredPrefixes = []string{
	"allow_suspicious_", "compile_", "log_", "merge_tree_", "min_count_to_compile_", "query_plan_", "query_profiler_",
	"send_logs_", "preferred_", "max_bytes_before_", "max_bytes_ratio_before_", "group_by_two_level_", "local_filesystem_",
	"remote_filesystem_", "use_skip_indexes_", "parallel_replicas_", "optimize_", "grace_hash_join_", "query_cache_",
}

var ignoredNames = []string{
	"max_block_size", "join_algorithm", "max_final_threads", "max_insert_threads", "max_read_buffer_size",
	"use_uncompressed_cache", "use_query_cache", "enable_optimize_predicate_expression", "enable_filesystem_cache",
	"enable_multiple_prewhere_read_steps", "move_primary_key_columns_to_end_of_prewhere", "enable_parallel_replicas",
	"allow_experimental_parallel_reading_from_replicas", "max_parallel_replicas", "read_in_order_two_level_merge_threshold",
	"min_bytes_to_use_direct_io", "min_bytes_to_use_mmap_io", "priority", "readonly", "enable_vertical_final",
	"allow_experimental_window_functions", "allow_experimental_correlated_subqueries", "use_index_for_in_with_subqueries",
}

// fixedValues holds switches that change answers, with the one position that we implement.
var fixedValues = map[string]bool{
	"enable_analyzer": true, "allow_experimental_analyzer": true, "enable_global_with_statement": true,
	"apply_deleted_mask": true, "apply_patch_parts": true, "apply_mutations_on_fly": false, "extremes": false,
	"enable_order_by_all": true, "any_join_distinct_right_table_keys": false, "join_any_take_last_row": false,
	"enable_named_columns_in_function_tuple": false, "enable_extended_results_for_datetime_functions": false,
	"joined_subquery_requires_alias": false, "decimal_check_overflow": true,
}

func isIgnored(name string) bool {
	_, fixed := fixedValues[name]
	return fixed || slices.Contains(ignoredNames, name) ||
		slices.ContainsFunc(ignoredPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) && !isMisspelled(name)
}

// isMisspelled reports whether a name is a slip of the hand away from an honoured setting's.
func isMisspelled(name string) bool {
	const slip = 2
	return slices.ContainsFunc(Names(), func(honoured string) bool {
		return len(name) <= len(honoured)+slip && levenshtein.ComputeDistance(name, honoured) <= slip
	})
}

func checkIgnored(name, text string) error {
	if want, fixed := fixedValues[name]; fixed {
		if got, err := parseBool(text); err != nil || got != want {
			return errs.Unsupported("setting %s = %s", name, text)
		}
	}
	return nil
}

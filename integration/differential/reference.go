package differential

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergetree/mergetree/integration/clickhouse"
)

// noMerges keeps the parts as the script left them.
const noMerges = `<clickhouse><merge_tree>
	<max_bytes_to_merge_at_max_space_in_pool>0</max_bytes_to_merge_at_max_space_in_pool>
</merge_tree></clickhouse>`

const referenceSettings = `SET max_threads = 1, max_insert_threads = 1, max_final_threads = 1, async_insert = 0,
	mutations_sync = 1, max_execution_time = 20, max_partitions_per_insert_block = 0, compile_expressions = 0,
	compile_aggregate_expressions = 0, compile_sort_description = 0, allow_suspicious_low_cardinality_types = 1,
	allow_suspicious_codecs = 1, allow_suspicious_primary_key = 1, ` + noIndexes

// noIndexes is there because ClickHouse's pruning loses rows: beside a NaN, for -0, with a stale index.
const noIndexes = `use_primary_key = 0, use_partition_pruning = 0, use_skip_indexes = 0, use_query_condition_cache = 0,
	query_plan_direct_read_from_text_index = 0, optimize_use_implicit_projections = 0, use_statistics_for_part_pruning = 0`

// rewrites are the switches of ClickHouse's optimizer, which at times changes an answer.
var rewrites = []string{
	"query_plan_enable_optimizations", "optimize_move_to_prewhere", "optimize_functions_to_subcolumns", "optimize_read_in_order",
	"optimize_injective_functions_in_group_by", "optimize_injective_functions_inside_uniq", "optimize_group_by_function_keys", "optimize_aggregators_of_group_by_keys",
	"optimize_redundant_functions_in_order_by", "optimize_rewrite_sum_if_to_count_if", "optimize_rewrite_aggregate_function_with_if",
	"optimize_time_filter_with_preimage", "optimize_extract_common_expressions", "optimize_and_compare_chain",
	"optimize_distinct_in_order", "optimize_trivial_count_query", "optimize_multiif_to_if", "optimize_rewrite_array_exists_to_has",
	"enable_join_runtime_filters", "query_plan_join_swap_table", "use_top_k_dynamic_filtering",
}

// noInFromOr keeps x = nan OR ... from becoming an IN, in which NaN matches.
const noInFromOr = "optimize_min_equality_disjunction_chain_length = 1000, optimize_min_inequality_conjunction_chain_length = 1000"

// A reference is real ClickHouse, with the directory that it writes.
type reference struct {
	*clickhouse.Session
	dir   string
	trace io.Writer // gets each statement before it runs, if set
}

func startReference(scratch string) (*reference, error) {
	dir, config := filepath.Join(scratch, "data"), filepath.Join(scratch, "config.xml")
	if err := os.WriteFile(config, []byte(noMerges), 0o644); err != nil {
		return nil, err
	}
	session, err := clickhouse.Open(dir, "--config-file="+config)
	if err != nil {
		return nil, err
	}
	r := &reference{Session: session, dir: dir}
	if err := r.exec(referenceSettings); err != nil {
		session.Close()
		return nil, err
	}
	return r, nil
}

// Query runs a statement. If it crashes ClickHouse, the process ends, and only the trace tells why.
func (r *reference) Query(statement, format string) ([]byte, error) {
	if r.trace != nil {
		if _, err := fmt.Fprintln(r.trace, statement+";"); err != nil {
			return nil, err
		}
	}
	return r.Session.Query(statement, format)
}

func (r *reference) exec(statement string) error {
	_, err := r.Query(statement, "TSV")
	return err
}

// askPlainly answers a query with the optimizer off.
func (r *reference) askPlainly(sql string) ([]byte, error) {
	separator := " SETTINGS "
	if strings.Contains(sql, separator) {
		separator = ", "
	}
	return r.Query(sql+separator+strings.Join(rewrites, " = 0, ")+" = 0, "+noInFromOr, resultFormat)
}

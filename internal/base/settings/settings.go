// Package settings holds the options of a query, under ClickHouse's names.
//
// A setting is honoured (a field of Settings), fixed at its default (fixed.go), or accepted
// without effect because it cannot change an answer.
package settings

import (
	"runtime"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
)

// Settings is a plain value: a copy is independent. Each field's tag is its name and,
// for a choice of words, the choices.
type Settings struct {
	// Resources.
	MaxThreads        int           `setting:"max_threads"`
	MaxMemoryUsage    int64         `setting:"max_memory_usage"`
	JoinSpillBytes    int64         `setting:"max_bytes_before_external_join"`
	MaxExecutionTime  time.Duration `setting:"max_execution_time"`
	MaxRecursiveDepth int           `setting:"max_recursive_cte_evaluation_depth"`

	// Limits. Zero is none. Each mode says whether passing one is an error, or ends the work early.
	MaxRowsToRead  int64  `setting:"max_rows_to_read"`
	MaxBytesToRead int64  `setting:"max_bytes_to_read"`
	ReadOverflow   string `setting:"read_overflow_mode,throw,break"`
	MaxResultRows  int64  `setting:"max_result_rows"`
	MaxResultBytes int64  `setting:"max_result_bytes"`
	ResultOverflow string `setting:"result_overflow_mode,throw,break"`
	MaxGroups      int64  `setting:"max_rows_to_group_by"`
	GroupOverflow  string `setting:"group_by_overflow_mode,throw,break,any"`
	TimeOverflow   string `setting:"timeout_overflow_mode,throw,break"`
	// BlockRows does not size our batches. It is the unit in which ClickHouse breaks off, and so do we.
	BlockRows int64 `setting:"max_block_size"`

	// Planning.
	PushFilters       bool `setting:"query_plan_filter_push_down"`
	PushLimits        bool `setting:"query_plan_push_down_limit"`
	PruneColumns      bool `setting:"query_plan_remove_unused_columns"`
	MergeProjects     bool `setting:"query_plan_merge_expressions"`
	OrderJoins        bool `setting:"query_plan_optimize_join_order"`
	ShareSubqueries   bool `setting:"optimize_shared_subqueries"`
	JoinLargeSets     bool `setting:"optimize_large_sets_to_joins"`
	AggregateEarly    bool `setting:"optimize_aggregation_before_join"`
	InjectiveKeys     bool `setting:"optimize_injective_functions_in_group_by"`
	DerivedKeys       bool `setting:"optimize_group_by_function_keys"`
	LinearSums        bool `setting:"optimize_linear_sums"`
	Subtotals         bool `setting:"optimize_subtotals"`
	StackDistinct     bool `setting:"count_distinct_optimization"`
	MoveToPrewhere    bool `setting:"optimize_move_to_prewhere"`
	MoveAllConditions bool `setting:"move_all_conditions_to_prewhere"`
	PartitionPruning  bool `setting:"use_partition_pruning"`
	PrimaryKey        bool `setting:"use_primary_key"`
	SkipIndexes       bool `setting:"use_skip_indexes"`
	ConditionCache    bool `setting:"use_query_condition_cache"`
	TrivialCount      bool `setting:"optimize_trivial_count_query"`
	ReadInOrder       bool `setting:"optimize_read_in_order"`
	LazyColumns       bool `setting:"query_plan_optimize_lazy_materialization"`
	TopThreshold      bool `setting:"use_top_k_dynamic_filtering"`
	JoinKeyFilters    bool `setting:"enable_join_runtime_filters"`
	JoinMethods       bool `setting:"optimize_join_methods"`
	PartExtremes      bool `setting:"optimize_use_implicit_projections"`
	Projections       bool `setting:"optimize_use_projections"`
	Subcolumns        bool `setting:"optimize_functions_to_subcolumns"`

	// The read pool.
	MinRowsForConcurrentRead  int64 `setting:"merge_tree_min_rows_for_concurrent_read"`
	MinBytesForConcurrentRead int64 `setting:"merge_tree_min_bytes_for_concurrent_read"`
	BackoffMinLatencyMs       int64 `setting:"read_backoff_min_latency_ms"`
	BackoffMaxThroughput      int64 `setting:"read_backoff_max_throughput"`
	BackoffMinIntervalMs      int64 `setting:"read_backoff_min_interval_between_events_ms"`
	BackoffMinEvents          int   `setting:"read_backoff_min_events"`
	BackoffMinConcurrency     int   `setting:"read_backoff_min_concurrency"`

	// Meaning.
	SessionZone       *calendar.Zone `setting:"session_timezone"`
	Final             bool           `setting:"final"`
	FinalPerPartition bool           `setting:"do_not_merge_across_partitions_select_final"`
	JoinUseNulls      bool           `setting:"join_use_nulls"`
	JoinStrictness    string         `setting:"join_default_strictness,ALL,ANY"`
	GroupByUseNulls   bool           `setting:"group_by_use_nulls"`
	UnionMode         string         `setting:"union_default_mode,,ALL,DISTINCT"`
	IntersectMode     string         `setting:"intersect_default_mode,,ALL,DISTINCT"`
	ExceptMode        string         `setting:"except_default_mode,,ALL,DISTINCT"`
	PositionalArgs    bool           `setting:"enable_positional_arguments"`
	PreferColumnName  bool           `setting:"prefer_column_name_to_alias"`
	StarHasAliases    bool           `setting:"asterisk_include_alias_columns"`
	StarHasComputed   bool           `setting:"asterisk_include_materialized_columns"`
	EmptyResultForAgg bool           `setting:"empty_result_for_aggregation_by_empty_set"`
	NullForEmptyAgg   bool           `setting:"aggregate_functions_null_for_empty"`
	HoistArithmetic   bool           `setting:"optimize_arithmetic_operations_in_aggregate_functions"`
	InjectiveInUniq   bool           `setting:"optimize_injective_functions_inside_uniq"`
	CountDistinct     string         `setting:"count_distinct_implementation,uniqExact,uniq,uniqCombined,uniqCombined64,uniqHLL12"`
	TransformNullIn   bool           `setting:"transform_null_in"`
	CastKeepNullable  bool           `setting:"cast_keep_nullable"`
	VariantAsCommon   bool           `setting:"use_variant_as_common_type"`
	JSONValueComplex  bool           `setting:"function_json_value_return_type_allow_complex"`
	JSONValueNullable bool           `setting:"function_json_value_return_type_allow_nullable"`
	TotalsMode        string         `setting:"totals_mode,after_having_exclusive,after_having_inclusive,after_having_auto,before_having"`
	TableFilters      Text           `setting:"additional_table_filters"` // a map from tables to conditions

	Input
	Output

	// Salvage, a setting of our own, leaves out the granules that are damaged and reports them.
	Salvage bool `setting:"salvage"`

	// WriterZone is the zone of the server that wrote the data, or nil if it is unknown.
	// It is a fact about the data, so no query can set it.
	WriterZone *calendar.Zone
	// MySQL has results named, and information_schema spelled, as MySQL's clients expect.
	MySQL bool

	accepted *accepted
}

// Values that the engine tests for.
const (
	Throw     = "throw" // the overflow mode in which passing a limit is an error
	NoFilters = "{}"
)

// Defaults returns ClickHouse's defaults, with a thread for each of GOMAXPROCS.
func Defaults() Settings {
	return Settings{
		MaxRecursiveDepth: 1000,

		ReadOverflow: Throw, ResultOverflow: Throw, GroupOverflow: Throw, TimeOverflow: Throw, BlockRows: 65409,

		PushFilters: true, PushLimits: true, PruneColumns: true, MergeProjects: true, OrderJoins: true,
		ShareSubqueries: true, JoinLargeSets: true, AggregateEarly: true, InjectiveKeys: true, DerivedKeys: true,
		LinearSums: true, Subtotals: true, StackDistinct: true,
		MoveToPrewhere: true, MoveAllConditions: true, PartitionPruning: true, PrimaryKey: true, SkipIndexes: true,
		ConditionCache: true, TrivialCount: true, ReadInOrder: true, LazyColumns: true, Subcolumns: true,
		TopThreshold: true, JoinKeyFilters: true, JoinMethods: true, PartExtremes: true, Projections: true,

		MinRowsForConcurrentRead: 163840, MinBytesForConcurrentRead: 240 << 20,
		BackoffMinLatencyMs: 1000, BackoffMaxThroughput: 1 << 20, BackoffMinIntervalMs: 1000,
		BackoffMinEvents: 2, BackoffMinConcurrency: 1,

		SessionZone: calendar.Unstated, JoinStrictness: "ALL", IntersectMode: "ALL", ExceptMode: "ALL",
		PositionalArgs: true, CountDistinct: "uniqExact", VariantAsCommon: true, HoistArithmetic: true, InjectiveInUniq: true,
		TotalsMode: "after_having_exclusive", TableFilters: NoFilters, Input: defaultInput, Output: *DefaultOutput,
	}
}

// mostThreads bounds the per-worker state that a careless max_threads would allocate.
const mostThreads = 1024

// Threads returns how many workers a query may use.
func (s *Settings) Threads() int {
	if s.MaxThreads == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return min(s.MaxThreads, mostThreads)
}

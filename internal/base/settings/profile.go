package settings

import (
	"maps"
	"slices"
	"strconv"
	"strings"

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
	"function_json_value_return_type_allow_complex", "function_json_value_return_type_allow_nullable",
	"totals_mode", "additional_table_filters", "date_time_output_format", "output_format_decimal_trailing_zeros",
	"output_format_json_quote_64bit_integers", "output_format_json_quote_64bit_floats", "output_format_json_quote_decimals",
	"output_format_json_quote_denormals", "output_format_json_escape_forward_slashes", "output_format_json_named_tuples_as_objects",
	"optimize_injective_functions_inside_uniq",
}

// Adopt takes from a server's profile the settings that change answers, except those in stated.
// It fails if one has a value that we do not implement.
func (s *Settings) Adopt(profile map[string]string, stated []string) error {
	for _, name := range slices.Sorted(maps.Keys(profile)) {
		if slices.Contains(stated, name) {
			continue
		}
		// A value that makes no sense is passed over, as the server will have refused it.
		if changed := *s; slices.Contains(meaningNames, name) && changed.Set(name, profile[name]) == nil {
			*s = changed
		}
		if err := checkFixedMeaning(name, profile[name]); err != nil {
			return err
		}
	}
	return nil
}

func checkFixedMeaning(name, text string) error {
	if !slices.Contains(strings.Fields(fixedMeanings), name) || new(Settings).accept(name, text) == nil {
		return nil
	}
	implemented := Define(name).Default
	if IsSwitch(name) {
		on, err := parseBool(text)
		if err != nil {
			return nil // the server will have refused it
		}
		text, implemented = strconv.FormatBool(on), strconv.FormatBool(!on)
	} else {
		text = "another value" // which may be private
	}
	return errs.Unsupported("the server's default profile has %s = %s; to query without that, put %[1]s=%[3]s in the DSN", name, text, implemented)
}

// ChangesAnswers reports whether Adopt takes a setting from a profile.
func ChangesAnswers(name string) bool { return slices.Contains(meaningNames, name) }

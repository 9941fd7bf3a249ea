package settings

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// Input is the settings of how CSV, TSV and JSON are read. Those that writing shares are in Output.
type Input struct {
	DateTimeSyntax    string `setting:"date_time_input_format,best_effort,best_effort_us,basic"`
	SkipUnknownFields bool   `setting:"input_format_skip_unknown_fields"`
	CSVDetectHeader   bool   `setting:"input_format_csv_detect_header"`
	TSVDetectHeader   bool   `setting:"input_format_tsv_detect_header"`
	CSVSkippedLines   int64  `setting:"input_format_csv_skip_first_lines"`
	TSVSkippedLines   int64  `setting:"input_format_tsv_skip_first_lines"`
	InferenceRows     int64  `setting:"input_format_max_rows_to_read_for_schema_inference"`
	InferenceBytes    int64  `setting:"input_format_max_bytes_to_read_for_schema_inference"`
}

var defaultInput = Input{
	DateTimeSyntax: "best_effort", SkipUnknownFields: true, CSVDetectHeader: true, TSVDetectHeader: true,
	InferenceRows: 25_000, InferenceBytes: 32 << 20,
}

var (
	// inputPrefixes begin the names of the settings that can change the rows of a file.
	inputPrefixes = []string{
		"input_format_", "format_csv_", "schema_inference_hints", "schema_inference_make_", "column_names_for_schema_inference",
	}
	// harmlessInput ends the names of those among them that allow what is always allowed, or only make reading faster.
	harmlessInput = []string{"_end_of_line", "_skip_trailing_empty_lines", "_parallel_parsing", "_push_down", "_allow_seeks"}
)

// CheckInput refuses a setting that no query depends on, but a file does, unless it has its default.
func (s *Settings) CheckInput() error {
	for name, text := range s.Accepted() {
		matters := slices.ContainsFunc(inputPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) &&
			!slices.ContainsFunc(harmlessInput, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
		if usual := Define(name).Default; matters && text != usual {
			return errs.Unsupported("setting %s = %s; only its default, %q, is implemented", name, text, usual)
		}
	}
	return nil
}

package settings

// Text is the value of a setting that takes any.
type Text string

// A Character is a text of one byte.
type Character string

// Output is the settings of how values are spelled: in the output formats, by formatRow and
// toJSONString, and inside an array, tuple or map that is made a string.
type Output struct {
	DateTimeFormat string `setting:"date_time_output_format,simple,iso,unix_timestamp"`
	TrailingZeros  bool   `setting:"output_format_decimal_trailing_zeros"`

	CSVDelimiter Character `setting:"format_csv_delimiter"`
	CSVNull      Text      `setting:"format_csv_null_representation"`
	CSVCRLF      bool      `setting:"output_format_csv_crlf_end_of_line"`
	TSVNull      Text      `setting:"format_tsv_null_representation"`
	TSVCRLF      bool      `setting:"output_format_tsv_crlf_end_of_line"`

	QuoteLargeIntegers bool `setting:"output_format_json_quote_64bit_integers"`
	QuoteLargeFloats   bool `setting:"output_format_json_quote_64bit_floats"`
	QuoteDecimals      bool `setting:"output_format_json_quote_decimals"`
	QuoteDenormals     bool `setting:"output_format_json_quote_denormals"`
	EscapeSlashes      bool `setting:"output_format_json_escape_forward_slashes"`
	TuplesAsObjects    bool `setting:"output_format_json_named_tuples_as_objects"`
}

// DefaultOutput is ClickHouse's default. Nothing changes it.
var DefaultOutput = &Output{
	DateTimeFormat: "simple", CSVDelimiter: ",", CSVNull: `\N`, TSVNull: `\N`, EscapeSlashes: true, TuplesAsObjects: true,
}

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

	Extremes             bool `setting:"extremes"`
	ExactRowsBeforeLimit bool `setting:"exact_rows_before_limit"`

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
	IndentJSON         bool `setting:"output_format_json_pretty_print"`
	WriteStatistics    bool `setting:"output_format_write_statistics"`

	EscapeMarkdown bool `setting:"output_format_markdown_escape_special_characters"`

	InsertTable    Text  `setting:"output_format_sql_insert_table_name"`
	InsertRows     int64 `setting:"output_format_sql_insert_max_batch_size"`
	InsertNames    bool  `setting:"output_format_sql_insert_include_column_names"`
	InsertQuotes   bool  `setting:"output_format_sql_insert_quote_names"`
	InsertReplaces bool  `setting:"output_format_sql_insert_use_replace"`

	NativeFlattened  bool `setting:"output_format_native_use_flattened_dynamic_and_json_serialization"`
	NativeJSONAsText bool `setting:"output_format_native_write_json_as_string"`

	ParquetCompression string `setting:"output_format_parquet_compression_method,zstd,snappy,lz4,gzip,brotli,none"`
	ParquetGroupRows   int64  `setting:"output_format_parquet_row_group_size"`
	ParquetText        bool   `setting:"output_format_parquet_string_as_string"`
	ArrowCompression   string `setting:"output_format_arrow_compression_method,lz4_frame,zstd,none"`
	ArrowText          bool   `setting:"output_format_arrow_string_as_string"`
}

// DefaultOutput is ClickHouse's default. Nothing changes it.
var DefaultOutput = &Output{
	DateTimeFormat: "simple", CSVDelimiter: ",", CSVNull: `\N`, TSVNull: `\N`, EscapeSlashes: true, TuplesAsObjects: true,
	IndentJSON: true, WriteStatistics: true, InsertTable: "table", InsertRows: 65409, InsertNames: true, InsertQuotes: true,
	ParquetCompression: "zstd", ParquetGroupRows: 1_000_000, ParquetText: true, ArrowCompression: "lz4_frame", ArrowText: true,
}

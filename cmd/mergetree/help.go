package main

const help = `mergetree reads ClickHouse's MergeTree files where they lie, and never changes them.

Usage:
  mergetree query   DSN [SQL]       run statements and print their results
  mergetree shell   DSN             type statements, with history and completion
  mergetree inspect DSN [TABLE...]  show tables, parts and the sizes of columns
  mergetree check   DSN [TABLE...]  verify every file against its checksum
  mergetree extract DSN TARGET      write tables or rows into a new data directory
  mergetree schema  DSN [NAME...]   print the definitions, in an order that replays

A DSN is a path, with options if need be:
  /var/lib/clickhouse
  '/var/lib/clickhouse?database=logs&timezone=Europe/Berlin&max_threads=4'
or a URL of s3, gs, azblob or https, read with the vendor's usual credentials:
  's3://backups/monday?endpoint=http://localhost:9000'

The exit status is 1 after an error, and 3 if an answer lacks rows that are lost.
For more, run mergetree COMMAND --help.`

const formatHelp = `  --format NAME  the output format, unless a statement has a FORMAT clause;
                 by default PrettyCompact on a terminal and TSV elsewhere
  --param_NAME VALUE
                 the value of {NAME:Type} in the statements
`

const formatsHelp = `
Formats, with ClickHouse's names and bytes:
  Pretty, PrettyCompact, Vertical, Markdown, JSON, JSONCompact, JSONEachRow,
  Values, SQLInsert, Native, Null, and TSV, TSVRaw, CSV, JSONCompactEachRow and
  RowBinary, each also WithNames or WithNamesAndTypes
Parquet, Arrow and ArrowStream keep the columns' types for other programs.
SpreadsheetCSV is a CSV in which text such as =1+1 stays text.`

const queryHelp = `Usage: mergetree query [flags] DSN [SQL]

Runs statements, separated by semicolons, until one fails. Without SQL or --file
they are read from standard input. Flags may come before or after the arguments.

Flags:
` + formatHelp + `  --file PATH    read the statements from a file
  --output FILE  write to a new file, in the format of its extension, such as
                 .parquet, .csv or .jsonl, after which .gz or .zst compresses it
  --overwrite    let --output replace a file
  --stats        end standard error with a line of JSON: rows_read and more
` + formatsHelp + `

Examples:
  mergetree query /var/lib/clickhouse 'SELECT count() FROM logs.requests'
  mergetree query backup.zip --file report.sql --format CSVWithNames
  mergetree query backup.zip 'SELECT * FROM events' --output events.parquet
  mergetree query shop "SELECT * FROM users WHERE id IN (SELECT id FROM file('vip.csv'))"
  mergetree query 'damaged?salvage=1' 'SELECT * FROM events' > rescued.tsv`

const shellKeys = `End a statement with a semicolon.
  Tab              complete a keyword, table, column or function
  Up, Ctrl-R       recall or search earlier statements
  Ctrl-C           cancel the query, or drop what has been typed
  Ctrl-D, exit     leave`

const shellHelp = `Usage: mergetree shell [flags] DSN

` + shellKeys + `

History is kept in mergetree/history in the user's configuration directory, or
in the file that MERGETREE_HISTORY names. Set that to nothing to keep none.

Flags:
` + formatHelp + formatsHelp

const inspectHelp = `Usage: mergetree inspect DSN [TABLE...]

Lists all tables with their sizes, or shows the columns, indexes and parts of
the named ones. A TABLE is name or database.name. The layout is for people;
programs should query system.tables, system.columns and system.parts.

A table or part that cannot be read is marked, and the exit status is then 3.
Only mergetree check reads the data itself.`

const checkHelp = `Usage: mergetree check DSN [TABLE...]

Verifies every file of the active parts of the named tables, or of all tables.
A TABLE is name or database.name. The exit status is 1 if anything is damaged.
To read what is left of a damaged table, add ?salvage=1 to the DSN of a query.`

const extractHelp = `Usage: mergetree extract [flags] DSN TARGET [NAME...]

Writes the named tables and databases, or all, into the new directory TARGET,
which ClickHouse and mergetree open as it is. A NAME is table, database.table or
database. Notes on standard error say what differs from the source: TTLs are
left out, for one, so that no server deletes the rows.

Flags:
  --where CONDITION  take only the rows that satisfy it; may be repeated.
                     'orders: total > 100' holds only for the table orders
  --partition NAME   take only this partition, by id or value; may be repeated
  --sample SHARE     take all rows of a share of the keys, such as 0.01 or 1%
  --sample-by EXPR   sample by this, not by the table's SAMPLE BY or ORDER BY;
                     may be repeated, and may name a table as --where does

With ?salvage=1 in the DSN it takes what can be read, reports each loss, and
then exits with 3.

Examples:
  mergetree extract /var/lib/clickhouse sample shop --sample 1%
  mergetree extract shop few users orders --sample 1% --sample-by 'orders: user_id'
  mergetree extract backup.zip march shop.orders --partition 202503
  mergetree extract 'damaged?salvage=1' rescued`

const schemaHelp = `Usage: mergetree schema [flags] DSN [NAME...]

Prints the statements that make the named tables and databases with all that
they need, or everything. Each comes after those that it needs, and secrets are
'[HIDDEN]'. The exit status is 3 if a definition cannot be read.

Flags:
  --standalone  print them as extract writes them: for a server without Keeper,
                other disks or keys, and without TTLs and queue engines`

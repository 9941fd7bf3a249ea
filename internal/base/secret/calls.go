package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// formatName matches the names of data formats, which stand in some forms where keys do in others.
var formatName = regexp.MustCompile(`^(auto|(CSV|TSV|TSKV|TabSeparated|CustomSeparated|JSONL?|NDJSON|BSON|Parquet|ORC|Avro|Arrow|Native|` +
	`RowBinary|Values|Protobuf|CapnProto|MsgPack|Line|RawBLOB|Regexp|Template|Npy|One)` +
	`(With|Names|And|Types|Each|Row|Raw|Compact|Columns|Strings?|As|Object|Lines|Stream|Single|List|Metadata|Confluent)*)$`)

func (h *hider) call(it *item) {
	args := it.arguments()
	switch name := strings.ToLower(it.Text); name {
	case "disk":
		h.allBut(args, "type", "name", "disk")
	case "headers", "extra_credentials":
		h.allBut(args, "role_arn")
	case "encrypt", "decrypt", "trydecrypt", "aes_encrypt_mysql", "aes_decrypt_mysql":
		if len(args) > 1 { // only the mode stays
			h.replace(it.inner[slices.IndexFunc(it.inner, func(it item) bool { return it.Kind == lex.Comma })+1:], hidden)
		}
	case "hmac":
		for i, arg := range args {
			h.argument(arg, i >= 2)
		}
	default:
		if secrets := h.secretsOf(it.Text); secrets != nil {
			h.source(args, secrets, strings.HasSuffix(name, "cluster") || name == "externaldistributed")
		} else {
			h.sequence(it.inner)
		}
	}
}

func (h *hider) argument(arg argument, isSecret bool) {
	if isSecret {
		h.replace(arg.value, hidden)
	} else {
		h.value(arg.name, arg.value)
	}
}

// allBut hides every named argument but those that are listed.
func (h *hider) allBut(args []argument, shown ...string) {
	for _, arg := range args {
		h.argument(arg, arg.name != "" && !slices.Contains(shown, arg.name))
	}
}

// source hides in the arguments of an engine or table function that reads from elsewhere.
// In some, the name of a cluster or an engine comes before the usual ones.
func (h *hider) source(args []argument, secrets positions, hasLeader bool) {
	if hasLeader && len(args) > 0 {
		args = args[1:]
	}
	isPositional := func(arg argument) bool { return arg.name == "" && !arg.isMap() }
	positional := slices.DeleteFunc(slices.Clone(args), func(arg argument) bool { return !isPositional(arg) })
	var places []int
	if len(positional) > 0 {
		if places = secrets(positional); positional[0].isCall() { // an address that is put together may hold anything
			places = append(places, 0)
		}
	}
	place := 0
	for _, arg := range args {
		h.argument(arg, isPositional(arg) && slices.Contains(places, place))
		if isPositional(arg) {
			place++
		}
	}
}

// A positions says which of a source's unnamed arguments are secrets. There is at least one argument.
type positions func(args []argument) []int

func at(places ...int) positions { return func([]argument) []int { return places } }

// secretsOf returns nil for a name that is not that of a source.
func (h *hider) secretsOf(name string) positions {
	if name == "redis" { // the function takes the key and the structure too
		return at(4)
	}
	switch name = strings.TrimSuffix(strings.ToLower(name), "cluster"); name {
	case "mysql", "postgresql", "materializedmysql", "materializemysql", "materializedpostgresql":
		if h.inDatabase { // which names no table
			return at(3)
		}
		return at(4)
	case "externaldistributed":
		return at(4)
	case "mongodb":
		return func(args []argument) []int {
			if strings.Contains(args[0].text(), "://") {
				return nil
			}
			return []int{4}
		}
	case "arrowflight":
		return at(3)
	case "redis", "ytsaurus", "meilisearch":
		return at(2)
	case "jdbc", "odbc":
		return connectionString
	case "remote", "remotesecure":
		return remotePassword
	case "url", "hdfs", "kafka", "rabbitmq", "nats", "hive":
		return at()
	case "s3", "s3queue", "gcs", "oss", "cosn", "hudi", "datalakecatalog",
		"iceberg", "icebergs3", "deltalake", "deltalakes3", "paimon", "paimons3":
		return s3Keys
	case "azureblobstorage", "azurequeue", "icebergazure", "deltalakeazure", "paimonazure":
		return azureKey
	}
	return nil
}

// connectionString hides all of a first argument in which no URL's password can be singled out.
func connectionString(args []argument) []int {
	if args[0].isString() && !urlPassword.MatchString(args[0].text()) {
		return []int{0}
	}
	return nil
}

// remotePassword reads (address, database, table, user, password), where one name with a dot or a
// table function may stand for the database and the table. A sharding key is never a string.
func remotePassword(args []argument) (places []int) {
	if len(args) < 4 {
		return nil
	}
	table := args[1]
	for _, place := range []int{3, 4} {
		isUser := place == 3 && table.text() != "" && !strings.Contains(table.text(), ".")
		if place < len(args) && args[place].isString() && !isUser {
			places = append(places, place)
		}
	}
	return places
}

// s3Keys reads (url, key id, secret key, session token, format, ...), of which all but the URL are optional.
func s3Keys(args []argument) []int {
	if len(args) < 3 || strings.EqualFold(args[1].text(), "NOSIGN") || formatName.MatchString(args[1].text()) {
		return nil
	}
	if len(args) > 3 && formatName.MatchString(args[3].text()) {
		return []int{2}
	}
	return []int{2, 3}
}

// azureKey reads (account URL, container, path, account name, account key, format, ...).
func azureKey(args []argument) []int {
	if len(args) < 5 || formatName.MatchString(args[3].text()) {
		return nil
	}
	return []int{4}
}

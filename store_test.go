package mergetree

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestParseDSNWithURLs(t *testing.T) {
	const presigned = "https://b.s3.amazonaws.com/m.zip?X-Amz-Credential=a%2Fb&X-Amz-Signature=c"
	for dsn, want := range map[string]Config{
		"s3://b/k?endpoint=http://minio:9000&access_key_id=a&secret_access_key=b/c+d==&store_timeout=1m": {
			Path: "s3://b/k", Store: Store{Endpoint: "http://minio:9000", AccessKeyID: "a", SecretAccessKey: "b/c+d==", Timeout: time.Minute},
		},
		"gs://b/k?anonymous=1":                     {Path: "gs://b/k", Store: Store{Anonymous: true}},
		presigned:                                  {Path: presigned},
		presigned + "&database=d":                  {Path: presigned, Database: "d"},
		presigned + "?database=d":                  {Path: presigned, Database: "d"},
		"azblob://c/k?account_name=a&sv=1&sig=%2B": {Path: "azblob://c/k?sv=1&sig=%2B", Store: Store{AccountName: "a"}},
		"https://host/m.zip?token=t?":              {Path: "https://host/m.zip?token=t"},
		"S3('https://h/b/k', 'id', 'a?b=c')":       {Path: "S3('https://h/b/k', 'id', 'a?b=c')"},
		"S3('https://h/b/k')?database=d":           {Path: "S3('https://h/b/k')", Database: "d"},
	} {
		if got, err := ParseDSN(dsn); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v, want %+v", dsn, printedConfig(got), err, printedConfig(want))
		}
	}
}

// Each of these is refused before a client is made, so none connects whichever clients are linked.
func TestErrorsOfURLsKeepSecrets(t *testing.T) {
	for dsn, want := range map[string]string{
		"s3://b/k?access_key_id=a&secret_access_key=b&hunter2":   "write & as %26",
		"s3://b/k?access_key_id=a&secret_access_key=hunter2%":    "write % as %25",
		"s3://b/k?secret_access_key=hunter2":                     "given together",
		"s3://b/k?secret_acess_key=hunter2":                      "secret_access_key",
		"s3://b/k?endpoint=https://u:hunter2@host":               "without a password",
		"https://127.0.0.1/k?token=hunter2":                      "end the URL with a second question mark",
		"testdata/shop?schema=https://127.0.0.1/k?token=hunter2": "write ? as %3F",
		"s3://b/k&secret_access_key=hunter2":                     "secret_access_key is out of place",
		"https://127.0.0.1/k?account_key=hunter2?table=t":        "account_key is out of place",
		"clickhouse://default:hunter2@127.0.0.1:9000/db":         "begin with clickhouse://",
	} {
		db, err := sql.Open("mergetree", dsn)
		if err == nil {
			err = errors.Join(db.PingContext(t.Context()), db.Close())
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", dsn, err, want)
		}
	}
}

func TestPrintedConfigKeepsSecrets(t *testing.T) {
	const url = "s3://id:hunter2@b/k"
	config := Config{
		Path: url, BaseBackup: url, Schema: "https://host/s.sql?sig=hunter2", Disks: []string{url}, NamedDisks: map[string]string{"cold": url},
		Store: Store{AccessKeyID: "hunter2", SecretAccessKey: "hunter2", SessionToken: "hunter2", AccountKey: "hunter2", SASToken: "hunter2"},
	}
	connector, err := NewConnector(config)
	if err != nil {
		t.Fatal(err)
	}
	var shown bytes.Buffer
	for _, value := range []any{config, &config, config.Store, connector} {
		fmt.Fprintf(&shown, "%v %+v %#v\n", value, value, value)
		slog.New(slog.NewJSONHandler(&shown, nil)).Info("opening", "config", value)
	}
	if text := shown.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, "Path:s3://b/k") {
		t.Errorf("shown as %s", text)
	}
	if config.Disks[0] != url || config.NamedDisks["cold"] != url {
		t.Error("printing has changed the Config")
	}
}

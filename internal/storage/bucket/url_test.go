package bucket

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	keys := Access{AccessKeyID: "id", SecretAccessKey: "se/c+ret"}
	with := func(a Access, endpoint, region string) Access {
		a.Endpoint, a.Region = endpoint, region
		return a
	}
	const amazon, azure = "https://s3.eu-west-1.amazonaws.com", "https://acct.blob.core.windows.net"
	for _, c := range []struct {
		text   string
		access Access
		want   Address
		key    string
	}{
		{"s3://b", Access{}, Address{Scheme: S3, Name: "b"}, ""},
		{" S3://b/a%2Db/c d@e:f//\n", Access{}, Address{Scheme: S3, Name: "b"}, "a%2Db/c d@e:f"},
		{"s3://b/k", Access{Endpoint: "minio:9000/"}, Address{Scheme: S3, Name: "b", Access: Access{Endpoint: "https://minio:9000"}}, "k"},
		{"s3://id:se/c+ret@b/k@1", Access{}, Address{Scheme: S3, Name: "b", Access: keys}, "k@1"},
		{"s3a://id:se%2Fc+ret@b/k", Access{SessionToken: "other"}, Address{Scheme: S3, Name: "b", Access: keys}, "k"},
		{"https://a.b.s3.eu-west-1.amazonaws.com/k%20l/", Access{}, Address{Scheme: S3, Name: "a.b", Access: with(Access{}, amazon, "eu-west-1"), VirtualHosted: true}, "k l"},
		{"https://b.s3.amazonaws.com/k", Access{}, Address{Scheme: S3, Name: "b", Access: Access{Endpoint: "https://s3.amazonaws.com"}, VirtualHosted: true}, "k"},
		{amazon + "/b/k", keys, Address{Scheme: S3, Name: "b", Access: with(keys, amazon, "eu-west-1")}, "k"},
		{"http://minio:9000/b/k", keys, Address{Scheme: S3, Name: "b", Access: with(keys, "http://minio:9000", "")}, "k"},
		{"S3('http://minio:9000/b/k/', 'id', 'se/c+ret')", Access{}, Address{Scheme: S3, Name: "b", Access: with(keys, "http://minio:9000", "")}, "k"},
		{"s3('s3://b/k', NOSIGN)", keys, Address{Scheme: S3, Name: "b", Access: Access{Anonymous: true}}, "k"},
		{"gs://b/k", Access{}, Address{Scheme: GCS, Name: "b"}, "k"},
		{"https://storage.googleapis.com/b/k", Access{}, Address{Scheme: GCS, Name: "b"}, "k"},
		{"gs://b/k", keys, Address{Scheme: S3, Name: "b", Access: with(keys, "https://storage.googleapis.com", "")}, "k"},
		{"azblob://c/k?sig=x", Access{}, Address{Scheme: Azure, Name: "c", Access: Access{SASToken: "sig=x"}}, "k"},
		{azure + "/c/k?sv=1&sig=x", Access{}, Address{Scheme: Azure, Name: "c", Access: Access{Endpoint: azure, AccountName: "acct", SASToken: "sv=1&sig=x"}}, "k"},
		{"AzureBlobStorage('AccountName=acct;AccountKey=a2V5==;', 'c', 'k/')", Access{}, Address{Scheme: Azure, Name: "c", Access: Access{Endpoint: azure, AccountName: "acct", AccountKey: "a2V5=="}}, "k"},
		{"AzureBlobStorage('http://azurite:10000/dev', 'c', 'k', 'dev', 'a2V5')", Access{}, Address{Scheme: Azure, Name: "c", Access: Access{Endpoint: "http://azurite:10000/dev", AccountName: "dev", AccountKey: "a2V5"}}, "k"},
		{"https://u:p%40@host/k.zip", keys, Address{Scheme: HTTPS, Access: Access{Endpoint: "https://host"}, UserInfo: "u:p%40"}, "k.zip"},
		{amazon + "/b/k.zip?X-Amz-Signature=x", keys, Address{Scheme: HTTPS, Access: Access{Endpoint: amazon}, Query: "X-Amz-Signature=x"}, "b/k.zip"},
	} {
		if got, err := Parse(c.text, c.access); err != nil || got != (Location{c.want, c.key}) {
			t.Errorf("%s: got %#v, %v, want %#v and %q", c.text, got, err, c.want, c.key)
		}
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	for text, want := range map[string]string{
		"s3://id:hunter2@b/k":                         "",
		"https://u:hunter2@host/k?sig=hunter2":        "",
		"azblob://c/k?sig=hunter2":                    "",
		"S3('https://host/b/k', 'id', 'hunter2')":     "",
		"S3('https://host/b/k', 'id' 'hunter2')":      "the destination must be",
		"S3(collection, 'hunter2')":                   "the destination must be",
		"https://u:hunter2/x@host/k":                  "write / as %2F",
		"s3://id:hunter2/k":                           "no valid bucket name",
		"s3://b/k?sig=hunter2":                        "a query of its own",
		"s3://:hunter2@b/k":                           "given together",
		"s3://b/hunter2/../k":                         `".."`,
		"ftp://u:hunter2@host/k":                      "begin with ftp://",
		"AzureBlobStorage('AccountKey=hunter2', 'c')": "the destination must be",
	} {
		l, err := Parse(text, Access{})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
		if shown := fmt.Sprintf("%v %v %+v %#v %s", err, l, l.Access, l, Redact(text)); strings.Contains(shown, "hunter2") {
			t.Errorf("%s is shown as %s", text, shown)
		}
	}
}

func TestPathsAreNoURLs(t *testing.T) {
	for _, path := range []string{"", "/s3://b", "s3", "s3:/b", `C://data`, "backup(1)", "s3 (1)/monday"} {
		if IsURL(path) {
			t.Errorf("%q is taken for a URL", path)
		}
	}
}

// No client can be linked here, since they import this package.
func TestMissingClientIsNamed(t *testing.T) {
	for _, scheme := range []Scheme{S3, GCS, Azure, HTTPS} {
		want := `import _ "github.com/mergetree/mergetree/store/` + string(scheme) + `"`
		if _, err := Open(t.Context(), Address{Scheme: scheme}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

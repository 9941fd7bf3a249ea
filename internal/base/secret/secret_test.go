package secret

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// Each secret stands between « and ». The forms are those of ClickHouse's reference.
var forms = []string{
	"ENGINE = MySQL('h:3306', 'db', 't', 'user', «'pw'», 1)",
	"PostgreSQL(creds, password = «'pw'», table = 't')",
	"CREATE DATABASE d ENGINE = PostgreSQL('h', 'db', 'user', «'pw'», 'schema')",
	"CREATE DATABASE d ENGINE = Backup('d', S3('https://h/b', 'id', «'key'»))",
	"CREATE DATABASE d ENGINE = DataLakeCatalog('https://h') SETTINGS warehouse = 'w', catalog_credential = «'a:b'», auth_header = «'x'»",
	"ExternalDistributed('MySQL', 'h', 'db', 't', 'user', «'pw'»)",
	"MongoDB('h', 'db', 'c', 'user', «'pw'») mongodb('mongodb://user:«p@ss»@h/db', 'c', 'a Int8')",
	"Redis('h', 0, «'pw'») redis('h', 'k', 'k Int8', 0, «'pw'»)",
	"JDBC(«'DSN=a;PWD=b'», 'db', 't') jdbc('jdbc:mysql://user:«pw»@h/db', 't')",
	"YTsaurus('h', '//p', «'token'») ArrowFlight('h', 'set', 'user', «'pw'»)",
	"S3('https://h/f', 'id', «'key'», 'CSVWithNames', 'gzip') S3Queue('https://h/f', 'id', «'key'», «'token'», 'Parquet')",
	"s3('https://h/f', NOSIGN, 'CSV') s3('https://h/f', 'JSONEachRow', 'a Int8') s3('https://h/f', 'CSVUSER', «'key'»)",
	"s3Cluster('c', 'https://h/f', headers('X-Key' = «'v'»), 'id', «'key'», extra_credentials(role_arn = 'r', external_id = «'e'»))",
	"Iceberg(lake, secret_access_key = «'key'», session_token = «'t'», use_environment_credentials = 1)",
	"s3('https://h/f?X-Amz-Signature=«abc»&part=1') url(«concat('https://user:', 'pw@h')», CSV)",
	"URL('https://user:«pw»@h:80/f', 'CSV', headers('Authorization' = «'Bearer x'»))",
	"AzureBlobStorage('AccountName=a;AccountKey=«k==»;Suffix=s', 'c', 'p', 'CSV', 'gzip')",
	"azureBlobStorage('https://h', 'c', 'p', 'account', «'key'», 'CSV')",
	"remote('h', db.t, 'user', «'pw'», rand()) remoteSecure('h', 'db', 't', 'user', «'pw'») remote('h', 'db.t', 'user', «'pw'»)",
	"remote('h', 'db', 't', 'user') remote('h', mysql('h', 'db', 't', 'user', «'a'»), 'user', «'b'»)",
	"Kafka SETTINGS kafka_topic_list = 't', kafka_sasl_password = «'pw'», nats_token = «'t'», rabbitmq_address = 'amqp://u:«pw»@h'",
	"SETTINGS disk = disk(name = 'n', type = cache, max_size = «10», disk = disk(type = s3, endpoint = «'https://h'»)), index_granularity = 4",
	"SELECT encrypt('mode', «text, 'key', 'iv'»), HMAC('sha1', text, «'key'») WHERE password = 'a' AND url = 'https://u:p@h'",
	"SOURCE(MYSQL(USER 'password' PASSWORD «'pw'» REPLICA (HOST 'h' PRIORITY 1))) LAYOUT(FLAT())",
	"SOURCE (HTTP(URL 'https://u:«pw»@h' CREDENTIALS (USER 'u' PASSWORD «123») HEADERS («HEADER (NAME 'n' VALUE 'v')»)))",
	"SOURCE(ODBC(CONNECTION_STRING 'DSN=d;Pwd=«{a;b}»;UID=u'))",
	"CREATE TABLE mysql (a Int8, b Int8, c Int8, d Int8, password String DEFAULT 'none')",
	"mysql('h', 'db', 't', 'user', «'cut short»",
}

var (
	marked   = regexp.MustCompile(`«[^»]*»`)
	unmarker = strings.NewReplacer("«", "", "»", "")
)

// hiddenForm puts in quotes a mark that is not within a string.
func hiddenForm(form string) string {
	for at := marked.FindStringIndex(form); at != nil; at = marked.FindStringIndex(form) {
		replacement := hidden
		if strings.Count(form[:at[0]], "'")%2 == 1 {
			replacement = mark
		}
		form = form[:at[0]] + replacement + form[at[1]:]
	}
	return form
}

func TestHide(t *testing.T) {
	for _, form := range forms {
		if got, want := Hide(unmarker.Replace(form)), hiddenForm(form); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestHideTakesAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	piece := func() string {
		form := unmarker.Replace(forms[random.IntN(len(forms))])
		from := random.IntN(len(form))
		return form[from : from+random.IntN(len(form)-from+1)]
	}
	for range 5000 {
		text := piece() + piece() + piece()
		if got := Hide(text); got != text && !strings.Contains(got, mark) {
			t.Fatalf("%q became %q, with nothing hidden", text, got)
		}
	}
}

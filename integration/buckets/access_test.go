package buckets_test

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	_ "github.com/mergetree/mergetree"
	_ "github.com/mergetree/mergetree/store/https"
)

// testAccess opens an archive in the ways that people name one, where the server checks the signatures.
func testAccess(t *testing.T, server *seaweed) {
	server.makeBucket(t)
	const name, key = "a+b %2D é.zip", "odd/a+b %2D é.zip"
	archive, err := os.ReadFile(root + "/testdata/places.zip")
	check(t, err)
	server.upload(t, "odd", fstest.MapFS{name: {Data: archive}})
	presigned, err := s3.NewPresignClient(server.admin).PresignGetObject(t.Context(), &s3.GetObjectInput{Bucket: new(bucketName), Key: new(key)})
	check(t, err)
	plainURL, _, _ := strings.Cut(presigned.URL, "?")
	short := func(path, id, secret string) string {
		return fmt.Sprintf("s3://%s?endpoint=%s&access_key_id=%s&secret_access_key=%s", path, server.endpoint, id, secret)
	}
	for dsn, want := range map[string]string{
		short("backups/"+key, keyID, secretKey):                         "",
		fmt.Sprintf("S3('%s', '%s', '%s')", plainURL, keyID, secretKey): "",
		presigned.URL:                    "",
		presigned.URL + "&max_threads=1": "",
		presigned.URL + "0":              "a presigned URL expires",
		plainURL:                         "write s3://BUCKET/PATH?endpoint=",
		short("backups/"+key, keyID, secretKey+"0"): "the secret access key is wrong",
		short("backups/"+key, "nobody", secretKey):  "does not know the access key",
		short("backups/none", keyID, secretKey):     "s3://backups/none: file does not exist",
		short("nowhere/monday", keyID, secretKey):   "no such bucket",
	} {
		db, err := sql.Open("mergetree", dsn)
		check(t, err)
		var sum int
		switch err := db.QueryRowContext(t.Context(), "SELECT sum(k) FROM b.t").Scan(&sum); {
		case want == "" && sum != 3, want != "" && (err == nil || !strings.Contains(err.Error(), want)):
			t.Errorf("%s: got %d and %v, want 3 or %q", dsn, sum, err, want)
		case err != nil && (strings.Contains(err.Error(), secretKey) || strings.Contains(err.Error(), "X-Amz-")):
			t.Errorf("a credential is in: %v", err)
		}
		check(t, db.Close())
	}
}

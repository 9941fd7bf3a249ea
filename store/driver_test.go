package store_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

// ask returns a query's rows as text, from a database that is opened for it alone.
func ask(t *testing.T, dsn, query string) (string, error) {
	db, err := sql.Open("mergetree", dsn)
	if err != nil {
		return "", err
	}
	defer db.Close()
	var text string
	err = db.QueryRowContext(t.Context(), fmt.Sprintf("SELECT toString(groupArray(tuple(*))) FROM (%s)", query)).Scan(&text)
	return text, err
}

func servePlaces(t *testing.T) *fakestore.Store {
	return fakestore.New(t, fixture.FS(t, "../testdata/places.zip"))
}

const backupKey, backupQuery, backupAnswer = "backups/plain", "SELECT count(), sum(k) FROM b.t", "[(2,3)]"

func TestBackupInEachStore(t *testing.T) {
	t.Parallel()
	fake := servePlaces(t)
	dsns := []string{
		fmt.Sprintf("S3('%s/%s/%s/', '%s', '%s')", fake.URL, fakestore.Bucket, backupKey, fakestore.KeyID, fakestore.Secret),
		fmt.Sprintf("AzureBlobStorage('BlobEndpoint=%s/account;AccountName=account;AccountKey=%s', '%s', '%s')", fake.URL, fakestore.Secret, fakestore.Bucket, backupKey),
		strings.Replace(fake.DSN(bucket.HTTPS, backupKey), "://", "://user:"+fakestore.KeyID+"@", 1) + "&sig=" + fakestore.Secret,
	}
	for _, scheme := range schemes {
		dsns = append(dsns, fake.DSN(scheme, backupKey), fake.DSN(scheme, backupKey+"/"), fake.DSN(scheme, backupKey+"/.backup"))
	}
	for _, dsn := range dsns {
		if got, err := ask(t, dsn, backupQuery); got != backupAnswer {
			t.Errorf("%s: got %s, %v", dsn, got, err)
		}
		for _, table := range []string{"system.parts", "system.disks", "system.databases", "system.tables", "system.settings"} {
			got, err := ask(t, dsn, "SELECT * FROM "+table)
			if err != nil || strings.Contains(got, fakestore.KeyID) || strings.Contains(got, fakestore.Secret) {
				t.Errorf("%s of %s: got %s, %v", table, dsn, got, err)
			}
		}
	}
}

func TestWrongPathIsNamed(t *testing.T) {
	t.Parallel()
	fake := fakestore.New(t, fstest.MapFS{"monday/file": {}})
	for _, scheme := range schemes {
		if _, err := ask(t, fake.DSN(scheme, "mnoday"), "SELECT 1"); err == nil || !strings.Contains(err.Error(), "/mnoday") {
			t.Errorf("%s: got %v", scheme, err)
		}
	}
}

func TestEndpointServesOneKindOfStore(t *testing.T) {
	_, err := ask(t, servePlaces(t).DSN(bucket.S3, backupKey)+"&base_backup=azblob://c/k&account_name=a&sas_token=t", "SELECT 1")
	wantError(t, err, "two kinds of store")
}

// Whichever object or listing is refused, and however, the answer is right or there is none.
func TestNoRefusalLosesRows(t *testing.T) {
	for _, place := range []struct {
		scheme             bucket.Scheme
		key, query, answer string
	}{
		{bucket.S3, backupKey, backupQuery, backupAnswer},
		{bucket.HTTPS, backupKey, backupQuery, backupAnswer},
		{bucket.S3, "", "SELECT new, rate FROM default.altered ORDER BY k", "[(10,7),(20,7)]"},
	} {
		t.Run(string(place.scheme), func(t *testing.T) {
			t.Parallel()
			fake, asked := servePlaces(t), map[string]bool{}
			fake.SetFaults(func(_ int, r *http.Request) fakestore.Fault {
				asked[r.URL.String()] = true
				return fakestore.None
			})
			dsn := fake.DSN(place.scheme, place.key)
			if got, err := ask(t, dsn, place.query); got != place.answer {
				t.Fatalf("got %s, %v", got, err)
			}
			fake.SetFaults(nil)
			for refused := range asked {
				for _, fault := range []fakestore.Fault{fakestore.Deny, fakestore.WebPage} {
					fake.SetFaults(func(_ int, r *http.Request) fakestore.Fault {
						if r.URL.String() == refused {
							return fault
						}
						return fakestore.None
					})
					if got, err := ask(t, dsn, place.query); err == nil && got != place.answer {
						t.Errorf("fault %d for %s: got %s", fault, refused, got)
					}
				}
			}
		})
	}
}

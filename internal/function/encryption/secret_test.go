package encryption_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestKeysStayOutOfNamesPlansAndMessages(t *testing.T) {
	const key = "my-secret-key-16"
	db := sqltest.Open(t, "")
	for _, query := range []string{
		"EXPLAIN SELECT encrypt('aes-128-ecb', toString(number), 'KEY') FROM numbers(1)",
		"EXPLAIN SELECT hex(HMAC('md5', 'text', 'KEY')) FROM numbers(1)",
		"EXPLAIN SELECT count() FROM numbers(1) WHERE tryDecrypt('aes-128-ecb', toString(number), 'KEY') = '' GROUP BY HMAC('md5', toString(number), 'KEY')",
		"SELECT hex(encrypt('aes-128-ecb', 'text', 'KEY')), HMAC('md5', 'text', concat('KEY', toString(number))) FROM numbers(1)",
		"SELECT encrypt('aes-256-ecb', 'text', 'KEY')",
		"SELECT encrypt('KEY', 'text', 'aes-128-ecb')",
		"SELECT decrypt('aes-128-ecb', toString(number), 'KEY') FROM numbers(1)",
		"SELECT count(), encrypt('aes-128-ecb', toString(number), 'KEY') FROM numbers(1)",
	} {
		output, _, err := db.Run(strings.ReplaceAll(query, "KEY", key), "TSVWithNames")
		if shown := fmt.Sprint(string(output), err); strings.Contains(shown, key) {
			t.Errorf("%s shows the key: %s", query, shown)
		}
	}
}

package mergetree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
)

// The keys of testdata/encrypted.sql.
const (
	firstKey  = "00112233445566778899aabbccddeeff"
	laterKeys = "a second key, of 32 bytes in all\na third key, of 24 bytes\nthe key of a column, in 32 bytes"
	wrongKeys = "encryption_key=hunter2hunter2xx&encryption_key=hunter2hunter2xxhunter2hunter2xx"
)

var encryptedAnswers = map[string]string{
	sumOf + "earlier": "7", sumOf + "rotated": "13", sumOf + "tiered": "45", sumOf + "inline": "9",
	sumOf + "compact": "30", sumOf + "log": "3", sumOf + "columns": "1498500",
	"SELECT s FROM columns WHERE v = 2997": "999",
}

func TestEncryptedData(t *testing.T) {
	p := loadPlace(t, "testdata/encrypted.zip")
	p.write("keys", "\uFEFF"+strings.ReplaceAll(firstKey+"\n\n"+laterKeys+"\n", "\n", "\r\n"))
	inDSN := "encryption_key=" + strings.ReplaceAll(firstKey+"\n"+laterKeys, "\n", "&encryption_key=")
	for query, want := range encryptedAnswers {
		for _, keys := range []string{inDSN, "encryption_key_file=keys&" + wrongKeys, "trust_config=1"} {
			p.expect(".?"+keys, query, want)
		}
		for _, salvage := range []string{"salvage=0", "salvage=1"} {
			p.expectUnsupported(".?"+salvage, query, "trust_config=1")
			p.expectUnsupported(".?"+salvage+"&"+wrongKeys, query, "none of the given keys")
		}
	}
	p.expectUnsupported(".?encryption_key="+firstKey, sumOf+"rotated", "if keys were rotated")
	p.expect(".", "SELECT sum(k) FROM compact", "3")
	p.expect(".?disk.remote=", sumOf+"tiered", "20")
	p.expect("mnt/ssd/sealed/"+firstFolder+"?table=t&encryption_key="+firstKey, sumOf+"t", "7")

	p.expectUnsupported(".", "CHECK TABLE earlier", "encryption_key")

	p.move("mnt/ssd/sealed/"+firstFolder+"/all_2_2_0", "mnt/ssd/sealed/"+secondFolder+"/all_9_9_0") // which gives rotated parts of both keys
	p.move("mnt/ssd", "elsewhere")
	p.expect(".?trust_config=1&disk.ssd=elsewhere", sumOf+"rotated", "17")
	p.expect(".?trust_config=1&disk.rotated=elsewhere/sealed", sumOf+"rotated", "17")
}

func TestEncryptedBackups(t *testing.T) {
	p := loadPlace(t, "testdata/encrypted.zip")
	for backup, sum := range map[string]string{"backups/first": "3", "backups/second.tar": "7", "mnt/ssd/sealed/twice": "3"} {
		p.expect(backup+"?encryption_key="+firstKey, sumOf+"earlier", sum)
		p.expect(backup+"?trust_config=1", sumOf+"earlier", sum)
		p.expectUnsupported(backup, sumOf+"earlier", "encryption_key")
		p.expectUnsupported(backup+"?salvage=1&"+wrongKeys, sumOf+"earlier", "none of the given keys")
	}
}

func TestKeysAreNeverShown(t *testing.T) {
	p := loadPlace(t, "testdata/encrypted.zip")
	p.write("keys", firstKey+"\nhunter2")
	p.expect(".?encryption_key=hunter2", "SELECT 1", "error: encryption_key: a key must be")
	p.expect(".?encryption_key_file=keys", "SELECT 1", "error: line 2: a key must be")
	p.expect(".?encryption_key_file=hunter2", "SELECT 1", "error: no such file")
	p.expect(".&encryption_key=hunter2", "SELECT 1", "error: is out of place")
	p.expect(".?trust_config=1", "SELECT countIf(toString(tuple(*)) LIKE '%third key%') FROM system.tables", "0")

	for _, declared := range []string{"[HIDDEN id: 9]", "'key'"} { // as releases of ClickHouse name the column
		p.write(defaultDefinitions+"signed.sql", "ATTACH VIEW _ (`hex(HMAC('md5', 'a', "+declared+"))` String) AS SELECT hex(HMAC('md5', 'a', 'kk'))")
		p.expect(".", "SELECT * FROM signed", "323F3972F407357657933D9FC4131653")
	}

	config := mergetree.Config{EncryptionKeys: []string{"hunter2"}, NamedObjects: map[string]string{"s3": "s3://id:hunter2@bucket"}}
	if printed := fmt.Sprintf("%v %+v %#v", config, &config, config); strings.Contains(printed, "hunter2") {
		t.Error(printed)
	}
}

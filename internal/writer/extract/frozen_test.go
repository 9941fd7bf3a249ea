package extract_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnExtractOfAnEarlierReleaseOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/frozen.zip")
	if err != nil {
		t.Fatal(err)
	}
	if fmt.Sprintf("%x", sha256.Sum256(data)) != "f131589461e312d253c95befebf67945051542d9b1029c9520e9c4600208e8e6" {
		t.Error("frozen.zip stands for what users have stored, and must not be remade: restore it, and add another")
	}
	sqltest.Answers(t, "testdata/frozen*.answers")
}

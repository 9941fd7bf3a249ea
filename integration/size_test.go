// Package integration_test checks the driver from outside, as a program that imports it.
package integration_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// sizeBudget is what a program may weigh for importing the driver, once stripped.
const sizeBudget = 25_000_000

func TestMinimalProgramIsSmall(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "minimal")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "./testdata/minimal")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	info, err := os.Stat(binary)
	if err != nil {
		t.Fatal(err)
	}
	if t.Logf("%d bytes", info.Size()); info.Size() >= sizeBudget {
		t.Errorf("the budget is %d bytes; see Binary size in docs/architecture.md", sizeBudget)
	}
}

func TestMinimalProgramLinksNoCloudClient(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "./testdata/minimal").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name := range strings.FieldsSeq(string(output)) {
		for _, heavy := range []string{"net/http", "github.com/aws/", "github.com/Azure/", "cloud.google.com/"} {
			if strings.HasPrefix(name, heavy) {
				t.Errorf("the driver imports %s", name)
			}
		}
	}
}

package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportRules(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "toolhone/internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	homes := map[string]string{
		"github.com/openai/":               "model",
		"github.com/modelcontextprotocol/": "server",
		"github.com/google/go-github/":     "github",
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg := strings.Split(fields[0], "/")[2]
		for _, imported := range fields[1:] {
			if slices.Contains([]string{"score", "verdict", "tune"}, pkg) && slices.Contains([]string{"os", "os/exec", "net", "net/http"}, imported) {
				t.Errorf("%s imports %s, but must do no I/O", pkg, imported)
			}
			for vendor, home := range homes {
				if strings.HasPrefix(imported, vendor) && pkg != home {
					t.Errorf("%s imports %s, which belongs in %s", pkg, imported, home)
				}
			}
		}
	}
}
